#pragma once

#include <cstddef>
#include <vector>

#include "adql/plan/exec_plan.h"
#include "plan/tiles/sky_histogram.h"

namespace adql::tiles {

/// True for a TAP service or another adqlc node. Its tables may be too large to count or fetch
/// whole.
bool is_remote_service(const PlanNode& node);

/// Cuts the sky into tiles of about equal rows, from histograms of the two inputs, which `parts`
/// fetch. Sets their estimates and the step's margin and tiles, and gives the rows to expect of the
/// join. With `most_tiles` 0, each tile is kept small.
double partition_sky(const bound::Program& program, const TiledJoin& join, std::size_t most_tiles,
                     const RunQuery& run_query, std::vector<ExecPlan>& parts, CrossmatchStep& step);

}  // namespace adql::tiles
