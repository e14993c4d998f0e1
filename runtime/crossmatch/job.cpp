#include <fmt/core.h>

#include <algorithm>

#include "adql/runtime/run.h"
#include "plan/sources/identities.h"
#include "plan/tiles/edits.h"
#include "plan/tiles/input_tables.h"
#include "runtime/crossmatch/fingerprint.h"
#include "runtime/crossmatch/steps.h"
#include "runtime/engines/database.h"

namespace adql::crossmatch {

ExecPlan Job::planned(const Node& script) const {
  PlanOptions plan_options{.compile = options.compile};
  plan_options.compile.mode = Mode::Extended;
  Planning planning = adql::plan(script, executor.federation(), plan_options);
  if (!planning.ok()) tiles::throw_plan_fault(planning.diagnostics);
  return std::move(planning.plan);
}

ExecPlan Job::planned(const std::string& adql) const {
  return planned(tiles::parse_plan_adql(adql));
}

std::vector<Row> Job::rows(const std::string& adql) const {
  const ExecPlan query = planned(adql);
  return all_rows(*executor.run(query, cancellation, report));
}

std::int64_t Job::number(const Node& script) const {
  const ExecPlan query = planned(script);
  return integer_in(all_rows(*executor.run(query, cancellation, report)).at(0).at(0));
}

std::string Job::fingerprint(const std::string& adql, const CrossmatchInput& input) const {
  const ExecPlan query = planned(adql);
  return fingerprint_of(*executor.run(query, cancellation, report), input);
}

std::string Job::current_release(const CrossmatchInput& input) const {
  const Federation& federation = executor.federation();
  const Catalog catalog = federated_catalog(federation);
  for (const auto& table : catalog.tables) {
    if (tiles::federated_name(*table) != input.table) continue;
    if (std::string release = release_of(federation, *table); !release.empty()) return release;
  }
  return input.release;
}

void Job::require_release(const CrossmatchInput& input, const std::string& release,
                          const char* when, const std::string& hint) const {
  const std::string now = current_release(input);
  if (release.empty() || now.empty() || now == release) return;
  throw Error(
      "input-changed"_code,
      fmt::format("{} has gone from release {} to {} since {}", input.table, release, now, when),
      hint);
}

}  // namespace adql::crossmatch
