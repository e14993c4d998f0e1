#pragma once

#include <optional>

#include "plan/placement/placed_relation.h"

// A lookup asks a table for only the rows that have one of a list's keys, or lie in one of its
// cones.

namespace adql::planning {

struct Lookup {
  bound::Exprs targets;  ///< The table's key, or its lon and lat.
  bound::Exprs sources;  ///< The list's key, or the lon, lat and radius of its cones.
  /// One row about the whole table, such as its greatest error, if `sources` read that too.
  bound::QueryPtr extremes;
  bound::ColumnIds extreme_columns;
};

/// A lookup that finds every row of `table` that meets `link` with some row of `list`.
std::optional<Lookup> lookup_by(bound::Program& program, const PlacedRelation& table,
                                const PlacedRelation& list, const bound::ExprPtr& link);

}  // namespace adql::planning
