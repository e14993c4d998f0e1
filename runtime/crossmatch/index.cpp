// Reduces a joined table to its keys, and expands them again.

#include <fmt/core.h>

#include <algorithm>

#include "adql/compiler/syntax/search.h"
#include "base/text.h"
#include "plan/join_store.h"
#include "plan/tiles/checks.h"
#include "plan/tiles/edits.h"
#include "plan/writer/adql_writer.h"
#include "runtime/crossmatch/catalogues.h"
#include "runtime/crossmatch/steps.h"
#include "runtime/tables/hats/statistics.h"

namespace adql::crossmatch {
namespace {

/// Whatever has this name is dropped unasked, so it must be none that a user would choose.
std::string scratch_name(const std::string& table) {
  return "adqlc_new_" + table;
}

/// Parses a plan's query, and replaces its `join_store:` by the store's name in the federation.
Node parse_for_store(const std::string& adql, const std::string& archive) {
  Node script = tiles::parse_plan_adql(adql);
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

/// Makes a table of a query's rows, which do not leave the store if all its tables are there.
void fill(const Job& job, const std::string& table, const Node& script) {
  const ExecPlan plan = job.planned(script);
  job.store.drop(table);
  job.store.create(table, plan.columns);
  try {
    if (!job.store.fill(table, plan))
      job.store.fill(table, *job.executor.run(plan, job.cancellation, job.report));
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
  const char* hint = "plan and join again, to match the inputs as they are now";
  for (const CrossmatchInput& input : job.step.inputs) {
    if (input.stored_key.empty()) continue;
    const std::int64_t lost = job.number(parse_for_store(
        fmt::format("SELECT COUNT(DISTINCT p.{0}) AS n FROM {1}:{2} AS p LEFT JOIN {3} AS t ON "
                    "t.{4} = p.{0} WHERE t.{4} IS NULL",
                    adql_name(input.stored_key), store_archive,
                    adql_name(index_name(job.step.table)), input.table, adql_name(input.key)),
        archive));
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

/// How many pairs of the index no longer match; nothing if the join's conditions are not known.
std::optional<std::int64_t> count_false_pairs(const Job& job, const JoinRecord& record,
                                              const std::string& archive) {
  const std::optional<ExecPlan>& join = job.options.join;
  const bool has_plan = join && join->crossmatch && join->crossmatch->checksum == record.checksum &&
                        tiles::checksum_of(*join) == record.checksum;
  if (record.pairs.empty() && !has_plan) return std::nullopt;
  const std::string count = tiles::count_of_false_pairs(
      has_plan ? tiles::query_over_tables(*join) : tiles::parse_plan_adql(record.pairs), job.step,
      job.executor.federation(), job.options.compile);
  if (count.empty()) return std::nullopt;
  return job.number(parse_for_store(count, archive));
}

std::string fingerprint_now(const Job& job, const InputRecord& input) {
  const auto scan =
      input.is_summary ? as_catalogue_scan(job.planned(input.query), job.executor) : std::nullopt;
  return scan ? hats::fingerprint_of(*scan->catalogue) : job.fingerprint(input.query);
}

/// With a key that repeats, the index could not give the table back.
void check_unchecked_keys(const Job& job) {
  for (const CrossmatchInput& input : job.step.inputs) {
    if (!input.key_is_unchecked) continue;
    const std::string fault =
        tiles::find_key_fault(input.table, input.key, std::bind_front(&Job::rows, &job));
    if (!fault.empty())
      throw Error("no-key"_code, fault, "plan and join again, with another --key");
  }
}

/// Throws Error unless the keys of the index still stand for the rows that were joined.
void verify_inputs(const Job& job, const JoinRecord& record, const std::string& archive) {
  const bool compares = !record.inputs.empty() && !job.options.allow_changed;
  for (std::size_t i = 0; compares && i < record.inputs.size(); ++i) {
    if (fingerprint_now(job, record.inputs[i]) == record.inputs[i].query_fingerprint) continue;
    throw Error("input-changed"_code,
                fmt::format("{} has other rows, keys, positions or errors than when {} was joined",
                            job.step.inputs.at(i).table, job.step.table),
                "plan and join again; or give --allow-changed to get the old pairs, if they still "
                "match");
  }
  if (compares && std::ranges::none_of(record.inputs, &InputRecord::is_summary)) return;
  const std::optional<std::int64_t> wrong = count_false_pairs(job, record, archive);
  if (wrong.value_or(0) > 0) {
    throw Error("input-changed"_code,
                fmt::format("{} of the pairs of {} no longer match, so an input has changed",
                            *wrong, job.step.table),
                "plan and join again");
  }
  if (compares) return;
  job.report.warn(
      "unverified-inputs"_code,
      fmt::format("the inputs of {} were not compared with those that were joined; {}",
                  job.step.table,
                  wrong ? "each pair still matches, but newer pairs would be missing"
                        : "only their keys were checked"),
      job.options.allow_changed ? "" : "join again, and the store will keep their fingerprints");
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
  check_unchecked_keys(job);
  const std::string unfinished = scratch_name(name);
  fill(job, unfinished,
       parse_for_store(job.plan.adql,
                       attach_store(job.executor, store.url(), {name}, job.cancellation)));
  const std::int64_t rows = store.count_distinct(unfinished, job.step.key);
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
  return fmt::format("{} has the keys of {}, and {} is dropped", index, count_of(rows, "row"),
                     name);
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
  const std::string archive =
      attach_store(job.executor, store.url(), {index_name(name)}, job.cancellation);
  Node script = parse_for_store(job.plan.adql, archive);
  tiles::keep_columns(script, job.step, job.options.columns);
  const std::string unfinished = scratch_name(name);
  fill(job, unfinished, script);

  const std::int64_t wanted = store.count(index_name(name));
  const std::int64_t found = store.count(unfinished);
  try {
    if (found != wanted || store.count_distinct(unfinished, job.step.key) != wanted)
      throw_changed_input(job, archive, found, wanted);
    verify_inputs(job, record, archive);  // Last, so that it sees a change during the expansion.
  } catch (const Error&) {
    if (!job.cancellation.requested()) store.drop(unfinished);
    throw;
  }
  store.drop(name);
  store.rename(unfinished, name);
  return fmt::format("{} has {}, rebuilt from {}", name, count_of(found, "row"), index_name(name));
}

}  // namespace adql::crossmatch
