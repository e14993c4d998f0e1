// Reduces a joined table to its keys, and expands them again.

#include <fmt/core.h>

#include <algorithm>

#include "base/passwords.h"
#include "base/text.h"
#include "compiler/syntax/search.h"
#include "plan/tiles/edits.h"
#include "plan/writer/adql_writer.h"
#include "runtime/crossmatch/steps.h"

namespace adql::crossmatch {
namespace {

/// Whatever has this name is dropped unasked, so it must be none that a user would choose.
std::string scratch_name(const std::string& table) {
  return "adqlc_new_" + table;
}

/// `adql`, naming the store's tables as the federation does.
Node parse_for_store(const std::string& adql, const std::string& archive) {
  Node script = parse_plan_adql(adql);
  rewrite(script, [&](Node& node) {
    if (node.kind != Kind::Table || node.children[0].kind != Kind::Archive ||
        !equal_ignoring_case(node.children[0].text, store_archive)) {
      return;
    }
    node.children[0].text = archive;
    if (archive.empty()) node.children.erase(node.children.begin());
  });
  return script;
}

bool runs_in_store(const ExecPlan& plan, const Store& store) {
  const auto is_opaque = [](const Column& column) { return column.type == Type::Opaque; };
  return plan.node.replicas == std::vector{without_password(store.url())} &&
         plan.children.empty() && plan.node.files.empty() && plan.sql.setup.empty() &&
         plan.skipped.empty() && std::ranges::none_of(plan.columns, is_opaque);
}

/// Makes a table of a query's rows, which do not leave the store if all its tables are there.
void fill(const Job& job, const std::string& table, const Node& script) {
  const ExecPlan plan = job.planned(script);
  job.store.drop(table);
  job.store.create(table, plan.columns);
  try {
    if (runs_in_store(plan, job.store)) {
      job.store.append(table, plan.sql.query);
    } else {
      job.store.append(table, *job.executor.run(plan, job.cancellation, job.report));
    }
  } catch (const Error&) {
    if (!job.cancellation.requested()) job.store.drop(table);
    throw;
  }
}

JoinRecord finished_record(const Job& job) {
  const std::optional<JoinRecord> record = job.store.record(job.step.table);
  if (record && record->state != JoinRecord::State::Joining) return *record;
  throw Error("step-out-of-order"_code,
              fmt::format("the store has no finished join {}", job.step.table),
              "run join.xml first");
}

/// In another release, the same keys may stand for other sources.
void check_releases(const Job& job, const JoinRecord& record) {
  for (std::size_t i = 0; i < std::min(job.step.inputs.size(), record.releases.size()); ++i) {
    const CrossmatchInput& input = job.step.inputs[i];
    if (input.stored_key.empty()) continue;
    job.require_release(
        input, record.releases[i], "it was joined",
        "plan and join again; or, if each key still names the same source, give the old --release");
  }
}

/// Says which input no longer has one row for each key in the index.
[[noreturn]] void throw_changed_input(const Job& job, const std::string& archive,
                                      std::int64_t found, std::int64_t wanted) {
  using planning::adql_name;
  const char* hint = "run join.xml again, to match the inputs as they are now";
  for (const CrossmatchInput& input : job.step.inputs) {
    if (input.stored_key.empty()) continue;
    const std::int64_t lost = job.number(
        fmt::format("SELECT COUNT(DISTINCT p.{0}) AS n FROM {1}{2} AS p LEFT JOIN {3} AS t ON "
                    "t.{4} = p.{0} WHERE t.{4} IS NULL",
                    adql_name(input.stored_key), archive.empty() ? "" : adql_name(archive) + ":",
                    adql_name(index_name(job.step.table)), input.table, adql_name(input.key)));
    if (lost == 0) continue;
    throw Error("input-changed"_code,
                fmt::format("{} has lost {} of the rows that {} was joined from", input.table, lost,
                            job.step.table),
                hint);
  }
  throw Error(
      "input-changed"_code,
      fmt::format("expanding gives {} rows, but the index has {}: a key of an input has come to "
                  "repeat, or more than the plan's columns was edited",
                  found, wanted),
      hint);
}

}  // namespace

std::string run_reduce(const Job& job) {
  Store& store = job.store;
  const std::string& name = job.step.table;
  const std::string index = index_name(name);
  JoinRecord record = finished_record(job);
  if (!store.has(name)) {
    if (record.state == JoinRecord::State::Indexed && store.has(index)) {
      return fmt::format("{} is already reduced to {}", name, index);
    }
    throw Error("step-out-of-order"_code, fmt::format("the store has no table {}", name),
                "run join.xml first");
  }
  const std::string unfinished = scratch_name(name);
  fill(job, unfinished,
       parse_for_store(job.plan.adql, attach_store(job.executor, store.url(), job.cancellation)));
  const std::int64_t rows = store.count(unfinished, job.step.key);
  if (rows != record.rows) record.pairs.clear();  // Someone has taken rows out, or put some in.

  record.state = JoinRecord::State::Joined;
  store.save(record);
  store.drop(index);
  store.rename(unfinished, index);
  record.state = JoinRecord::State::Indexed;
  record.rows = rows;
  store.save(record);
  store.drop(name);
  store.compact();
  return fmt::format("{} has the keys of {} rows, and {} is dropped", index, rows, name);
}

std::string run_expand(const Job& job) {
  Store& store = job.store;
  const std::string& name = job.step.table;
  const JoinRecord record = finished_record(job);
  if (record.state != JoinRecord::State::Indexed || !store.has(index_name(name))) {
    throw Error("step-out-of-order"_code, fmt::format("the store has no index of {}", name),
                "run reduce.xml first");
  }
  if (store.has(name) && !job.options.replace) {
    throw Error("table-exists"_code, fmt::format("the store already has a table {}", name),
                "give --replace to rebuild it");
  }
  check_releases(job, record);
  const std::string archive = attach_store(job.executor, store.url(), job.cancellation);
  Node script = parse_for_store(job.plan.adql, archive);
  tiles::keep_columns(script, job.step, job.options.columns);
  const std::string unfinished = scratch_name(name);
  fill(job, unfinished, script);

  const std::int64_t wanted = store.count(index_name(name));
  const std::int64_t found = store.count(unfinished);
  if (found != wanted || store.count(unfinished, job.step.key) != wanted) {
    store.drop(unfinished);
    throw_changed_input(job, archive, found, wanted);
  }
  store.drop(name);
  store.rename(unfinished, name);
  return fmt::format("{} has {} rows, rebuilt from {}", name, found, index_name(name));
}

}  // namespace adql::crossmatch
