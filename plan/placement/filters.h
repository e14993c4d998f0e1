#pragma once

#include "plan/placement/placed_relation.h"

// Choosing where each condition is tested.

namespace adql::planning {

/// Moves into the relation those conditions that its site can test with few rows from elsewhere.
void push_down_filters(Workspace& space, PlacedRelation& placed, bound::Exprs& conditions);
/// Applies all the pending conditions, moving the relation to wherever each is cheapest to test.
PlacedRelation apply_pending(Workspace& space, PlacedRelation placed, Pending& pending);

}  // namespace adql::planning
