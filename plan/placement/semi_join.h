#pragma once

#include "plan/placement/placed_relation.h"

// Semi-join reduction: before a relation travels, the rows that can have no partner are dropped.
// The other side of the join, the reducer, is either uploaded to the relation's site, or turned
// into batches of keys or cones. A plan is a tree, so the reducer is computed a second time.

namespace adql::planning {

/// Says that only rows which meet `conditions` with some row of `reducer` can matter.
struct SemiJoin {
  const PlacedRelation* reducer = nullptr;  ///< Null if all rows matter.
  bound::Exprs conditions;
};

/// In rows shipped.
double cost_of_fetching(const Workspace& space, const PlacedRelation& placed,
                        const SemiJoin& semi_join);
/// Like move_to(), but it applies the semi-join first where that is cheaper.
PlacedRelation fetch(Workspace& space, const PlacedRelation& placed, Site site,
                     const SemiJoin& semi_join, Pending& pending);

}  // namespace adql::planning
