#pragma once

#include "compiler/sky/parts.h"

// Square cells on a flat map of the sky.
//
// North on the map is the latitude. East is the longitude, folded so that 0 and 360 meet, and
// shrunk so that each pole is a point. The map has no cuts and stretches nothing, so rows that are
// close on the sky are as close on it. The price is that each cell holds two patches of sky.
//
// A row has one home cell. The box around a circle that is under half a cell in radius touches at
// most four. Two rows are close only if one's home is among those of the other's box.

namespace adql::sky {

/// One side of a positional join.
struct Side {
  Part* part = nullptr;
  Place place;
  ExprPtr reach;  ///< Its rows' share of the radius, if they have one.
  ExprPtr east;   ///< Set by put_on_map().
};

/// Each is a constant, or a column of a table of passes.
struct Grid {
  Scalar radius;  ///< Padded.
  Scalar size;    ///< Of a cell, in degrees.
  Scalar origin;  ///< Added to its cells' numbers.
};

/// Grids whose origins are this far apart share no cell.
constexpr double cells_in_a_grid = 1e14;

/// The size of cell that suits a padded radius.
Scalar cell_size(const Scalar& radius);
Grid grid_for(double radius);

/// Makes the side's part a subquery of the rows that can have a partner, with columns for east and
/// for the reach.
void put_on_map(Side& side, bool understates_rows = false);

/// NULL for a place that is not on the sky.
ExprPtr home_cell(const Grid& grid, const Side& side);

/// Makes the part of a side that is on the map a subquery that has each row once for each cell of
/// its box, and gives the column of the cell.
ColumnId spread_over_cells(const Grid& grid, const Side& side);

/// The radius is so large that no search would help.
bool covers_much_of_the_sky(const DistanceBound& bound);

}  // namespace adql::sky
