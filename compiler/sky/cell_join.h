#pragma once

#include "compiler/sky/parts.h"

// The positional join that needs no index: an equality on the numbers of sky cells.

namespace adql::sky {

/// What may be done to the rows of the side that drives a join.
enum class DrivingSide : std::uint8_t {
  Repeatable,  ///< An inner join: they may be joined to something else first.
  Fixed,       ///< An outer join or a subquery: each must stay one row.
};

/// Rewrites `found`, and perhaps `driving`, and gives a condition for joining them that an engine
/// can hash or index. Each pair within the bound passes it exactly once. `bound.first` is the
/// driving side's place. Gives a null pointer if there is no such join.
ExprPtr join_by_cells(Part& driving, Part& found, const DistanceBound& bound, DrivingSide kind);

}  // namespace adql::sky
