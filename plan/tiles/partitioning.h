#pragma once

#include <array>
#include <optional>
#include <vector>

#include "adql/plan/exec_plan.h"
#include "plan/tiles/sky_histogram.h"

namespace adql::tiles {

/// True for a TAP service or another adqlc node. Its tables may be too large to count or fetch
/// whole.
bool is_remote_service(const PlanNode& node);

/// Cuts the sky into tiles of about equal rows, from histograms of the two inputs, which `parts`
/// fetch. Sets their estimates and the step's margin and tiles, and gives the rows to expect of the
/// join. With no `sizes`, each tile is kept small.
double partition_sky(const bound::Program& program, const TiledJoin& join,
                     std::array<SkyHistogram, 2> histograms, std::optional<TileSizes> sizes,
                     const RunQuery& run_query, std::vector<ExecPlan>& parts, CrossmatchStep& step);

}  // namespace adql::tiles
