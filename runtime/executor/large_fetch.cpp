#include "runtime/executor/large_fetch.h"

#include <fmt/core.h>

#include "base/text.h"
#include "plan/formats/summary.h"
#include "runtime/executor/connection_pool.h"

namespace adql {
namespace {

using planning::with_commas;

/// A count that takes longer has to scan a survey.
constexpr Cancellation::Seconds longest_count{30};

std::string tables_of(const ExecPlan& plan) {
  std::vector<std::string> names;
  for (const auto& table : plan.metadata.tables)
    names.push_back(table->schema.empty() ? table->name : table->schema + "." + table->name);
  const std::string service = plan.node.archive.empty() ? "the service" : plan.node.archive;
  return names.empty() ? service : join(names, " and ") + " at " + service;
}

[[noreturn]] void refuse_fetch(const std::string& message, std::int64_t most) {
  throw Error(
      "large-fetch"_code, fmt::format("{}; the limit is {} rows", message, with_commas(most)),
      "narrow it with a region or TOP, or allow it with --max-fetch ROWS or --max-fetch all "
      "(max_fetch in Python); `adqlc plan --format text` shows what is asked for");
}

std::string reason_for(const ExecPlan& plan) {
  if (plan.batching) return "it looks up so many keys, or so much sky";
  return "no small region, key or TOP that the service can apply narrows it";
}

struct Count {
  std::optional<std::int64_t> rows;
  std::string failure = "it cannot be counted";
};

/// Throws EngineError if no replica answers at all, as running the step would.
Count count_rows(Executor& executor, const ExecPlan& plan, const Cancellation& cancellation) {
  const std::string statement = statements_to_run(plan).query;
  const Cancellation deadline(&cancellation, longest_count);
  const std::vector<std::string>& replicas = plan.node.replicas;
  for (std::size_t i = 0;; ++i) {
    try {
      return {executor.borrow(plan.node, replicas[i], deadline)
                  ->engine->count_rows(statement, deadline)};
    } catch (const EngineError&) {
      cancellation.check();
      if (deadline.requested())
        return {.failure = fmt::format("a count took over {} seconds", longest_count.count())};
      if (i + 1 == replicas.size()) throw;
    }
  }
}

void check_step(Executor& executor, const ExecPlan& plan, const Cancellation& cancellation) {
  const std::int64_t most = executor.options().max_fetch;
  const Estimate& estimate = plan.estimate;
  const std::int64_t at_most = estimate.at_most.value_or(estimate.rows);
  if (at_most <= most) return;
  std::string amount =
      at_most == Estimate::unknown ? "an unknown number of" : "up to " + with_commas(at_most);
  std::string reason = reason_for(plan);
  const bool is_whole_table = estimate.basis != Estimate::Basis::Guess && estimate.rows == at_most;
  if (is_whole_table) {
    amount = "about " + with_commas(at_most);
  } else if (plan.children.empty() && plan.node.files.empty() && !plan.batching) {
    const Count count = count_rows(executor, plan, cancellation);
    if (count.rows && *count.rows <= most) return;
    if (count.rows) amount = "up to " + with_commas(*count.rows);
    if (!count.rows) reason += ", and " + count.failure;
  }
  refuse_fetch(
      fmt::format("the plan would fetch {} rows of {}, since {}", amount, tables_of(plan), reason),
      most);
}

}  // namespace

void refuse_large_fetches(Executor& executor, const ExecPlan& plan,
                          const Cancellation& cancellation) {
  if (!plan.skipped.empty()) return;
  for (const ExecPlan& child : plan.children) refuse_large_fetches(executor, child, cancellation);
  if (is_service(plan.node)) check_step(executor, plan, cancellation);
}

void stop_large_fetch(const ExecPlan& plan, std::int64_t most) {
  refuse_fetch(fmt::format("far more rows of {} are coming than was expected", tables_of(plan)),
               most);
}

}  // namespace adql
