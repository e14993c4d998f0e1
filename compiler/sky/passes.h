#pragma once

#include <array>

#include "compiler/sky/cells.h"

// Per-row reaches are sorted into classes, each ten times the last, and a pair of rows meets in the
// grid of its greater class. So a few huge radii cost one more pass over the other side, and widen
// no other row's search.

namespace adql::sky {

/// A table with a row for each pass that the data need. No reach may be negative. Gives nothing if
/// the sides cannot be read twice.
std::optional<DefinitionId> define_passes(const std::array<Side, 2>& sides);

/// Repeats each row of `sides[which]` for the passes that it takes part in, and gives their grid.
Grid join_passes(DefinitionId passes, const std::array<Side, 2>& sides, std::size_t which);

}  // namespace adql::sky
