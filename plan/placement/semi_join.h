#pragma once

#include "plan/placement/placed_relation.h"

// Semi-join reduction: before a relation travels, the rows that can have no partner are dropped.
// The other side of the join, the reducer, is either uploaded to the relation's site, or turned
// into batches of keys or cones. A plan is a tree, so it holds the reducer twice.

namespace adql::planning {

/// Says that only rows which meet `conditions` with some row of `reducer` can matter.
struct SemiJoin {
  const PlacedRelation* reducer = nullptr;  ///< Null if all rows matter.
  bound::Exprs conditions;
};

/// In rows shipped.
double cost_of_fetching(Workspace& space, const PlacedRelation& placed, const SemiJoin& semi_join);
/// Like move_to(), but it applies the semi-join first where that is cheaper.
PlacedRelation fetch(Workspace& space, const PlacedRelation& placed, Site site,
                     const SemiJoin& semi_join, Pending& pending);

/// The same rows, fit to be read twice. If they are slow to get, as a service's are, or might
/// differ the second time, they become an input of the coordinator that is made only once.
PlacedRelation made_once(Workspace& space, const PlacedRelation& placed);
/// If `table` is at a service, and is best asked about the reducer's keys or cones: made_once() of
/// the reducer. The join itself is then for the coordinator.
std::optional<PlacedRelation> list_to_look_up(Workspace& space, const PlacedRelation& table,
                                              const SemiJoin& semi_join);

}  // namespace adql::planning
