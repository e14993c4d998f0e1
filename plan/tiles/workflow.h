#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "adql/plan/exec_plan.h"
#include "adql/plan/planner.h"
#include "plan/tiles/sky_histogram.h"

namespace adql::tiles {

struct WorkflowOptions {
  /// Its catalog adds functions and footprints to the federation's.
  CompileOptions compile;
  std::string store;                        ///< The URL of a database.
  std::string table;                        ///< The joined table there.
  std::size_t tiles = 0;                    ///< At most; with 0, as many as keep each tile small.
  std::map<std::string, std::string> keys;  ///< Columns, by the name or alias of a table.
  std::vector<std::string> columns;         ///< Those to expand; with none, all.
  /// Hashes the rows of the query that fetches an input.
  std::function<std::string(const std::string& adql, const CrossmatchInput&)> fingerprint;
};

/// The three plans of a large join.
struct Workflow {
  ExecPlan join, reduce, expand;
  std::array<std::int64_t, 2> input_rows{};
  Diagnostics diagnostics;

  bool ok() const { return !diagnostics.has_errors(); }
};

/// Faults of the query come back as diagnostics; those of `run_query` pass through.
Workflow plan_workflow(std::string_view query, const Federation& federation,
                       const WorkflowOptions& options, const RunQuery& run_query);

/// Binds a query to the federation's tables, and folds its constants.
std::optional<bound::Program> bind_join(const Node& query, const Federation& federation,
                                        CompileOptions options, Diagnostics& diagnostics);

/// The join index, joined to each input by its key. The one item is the index's own key.
bound::Query lookup_query(bound::Program& program, const TiledJoin& join,
                          const CrossmatchStep& step, const std::array<bound::ExprPtr, 2>& keys);

}  // namespace adql::tiles
