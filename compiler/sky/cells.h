#pragma once

#include "compiler/sky/parts.h"

// A grid of cells over the sky whose numbers need no trigonometry.
//
// Bands of latitude are numbered from the equator; the last is a cap around the pole. The band that
// is m from the cap is cut into 3m columns, so no cell is much narrower than it is tall. A row has
// one home cell. A circle that is under half a cell in radius touches at most four, those that hold
// the corners of a box around it. So two rows are close only if one's home is among the other's
// corners, and then it is so for exactly one corner.

namespace adql::sky {

/// Each is a constant, or a column of a table of passes.
struct Grid {
  Scalar radius;               ///< Padded.
  Scalar bands;                ///< From the equator to a pole. With 0, the sky is one cell.
  std::optional<Scalar> pass;  ///< Below 16. Grids of different passes share no cell.
};

/// The number of bands that suits a padded radius.
Scalar bands_for(const Scalar& radius);

/// NULL for a place that is not on the sky.
ExprPtr home_cell(const Grid& grid, const Place& place);

/// Makes the part a subquery that has each row once for each cell that its circle touches, and
/// gives the column of the cell.
ColumnId spread_over_cells(Part& part, const Grid& grid, const Place& place);

/// The radius is so large that no search would help.
bool covers_much_of_the_sky(const DistanceBound& bound);

}  // namespace adql::sky
