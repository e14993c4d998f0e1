#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "plan/tiles/input_tables.h"
#include "plan/tiles/tiled_join.h"
#include "plan/tiles/tiling.h"

namespace adql::tiles {

/// How many rows one side of a join has in each HEALPix cell.
struct SkyHistogram {
  std::vector<Density::Bin> bins;
  /// How many pass its filters, if they were counted.
  std::optional<std::int64_t> rows;
  double reach = 0;  ///< Degrees that this side adds to the margin.
};

/// Counts the rows in cells of the sky. With `trust_metadata`, a table whose coverage and rows are
/// stated is not counted.
SkyHistogram build_histogram(const bound::Program& program, const JoinSide& side,
                             bool trust_metadata, const RunQuery& run_query);
/// What build_histogram() gives as SkyHistogram::reach.
double greatest_reach(const bound::Program& program, const JoinSide& side,
                      const RunQuery& run_query);

constexpr double fewest_rows_to_refine = 4;

/// Counts again, in smaller cells, where one holds more than `most` rows.
void refine_histogram(const bound::Program& program, const JoinSide& side, double most,
                      const RunQuery& run_query, SkyHistogram& histogram);

}  // namespace adql::tiles
