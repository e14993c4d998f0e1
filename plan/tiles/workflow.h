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
#include "plan/tiles/selection.h"
#include "plan/tiles/sky_histogram.h"

namespace adql::tiles {

/// What one pass over an input's rows shows.
struct InputPass {
  std::string fingerprint;
  SkyHistogram histogram;  ///< Without its reach.
  bool keys_ascend = false;
};

/// What is known without reading the rows of a table that is partitioned on the sky.
struct TablePartitions {
  PositionColumns position;
  std::string fingerprint;
  std::function<std::vector<Density::Bin>(const Moc& region)> bins_in;
  std::function<Interval(const std::string& column)> range_of;
};

/// How planning learns of the inputs. Everything throws Error.
class InputProber {
 public:
  virtual ~InputProber() = default;

  virtual std::vector<Row> rows(const std::string& adql) = 0;
  /// `adql` is the query that fetches the input.
  virtual InputPass read_through(const std::string& adql, const CrossmatchInput& input) = 0;
  virtual std::optional<TablePartitions> partitions_of(const Table& table) = 0;
  /// For a join of so many rows of such tables.
  virtual TileSizes tile_sizes_for(double rows, std::size_t columns) const = 0;
};

struct WorkflowOptions {
  /// Its catalog adds functions and footprints to the federation's.
  CompileOptions compile;
  std::string store;                        ///< The URL of a database, or the path of a folder.
  std::string table;                        ///< The joined table there.
  std::size_t tiles = 0;                    ///< At most; with 0, as many as keep each tile small.
  std::map<std::string, std::string> keys;  ///< Columns, by the name or alias of a table.
  std::vector<std::string> columns;         ///< Those to expand; with none, all.
};

/// The three plans of a large join.
struct Workflow {
  ExecPlan join, reduce, expand;
  Diagnostics diagnostics;

  bool ok() const { return !diagnostics.has_errors(); }
};

/// Faults of the query come back as diagnostics; those of the prober pass through.
Workflow plan_workflow(std::string_view query, const Federation& federation,
                       const WorkflowOptions& options, InputProber& prober);

/// Binds a query to the federation's tables, and folds its constants.
std::optional<bound::Program> bind_join(const Node& query, const Federation& federation,
                                        CompileOptions options, Diagnostics& diagnostics);

/// The join index, joined to each input by its key. The one item is the index's own key.
bound::Query lookup_query(bound::Program& program, const TiledJoin& join,
                          const CrossmatchStep& step, const std::array<bound::ExprPtr, 2>& keys);

}  // namespace adql::tiles
