#pragma once

#include <string>
#include <vector>

#include "compiler/geometry/cones.h"

// How near to one another a query's conditions keep its rows.

namespace adql::tiles {

/// Where a member of a match that has a proper motion is taken to be.
enum class Positions {
  Moved,  ///< At the epoch of the match.
  /// As its table holds it, which is how a catalogue is partitioned. The reach grows by the motion.
  Stored,
};

/// The links that the conditions imply. `known` are others that hold too, which may bound the match
/// that a drop-out is tested against.
std::vector<geometry::Link> links_in(const bound::Program& program, const bound::Exprs& conditions,
                                     Positions positions, const bound::Exprs& known = {});

/// The column that `value` is, a cast to a double apart; None if it is anything else.
bound::ColumnId plain_column(const bound::ExprPtr& value);

/// Whether the spot is just these two columns of the table in FROM.
bool is_at_columns(const bound::Program& program, const geometry::Spot& spot,
                   const bound::Relation& table, const std::string& lon, const std::string& lat);

}  // namespace adql::tiles
