#pragma once

#include "plan/placement/placed_relation.h"

// A service that cannot test a region exactly is asked for a little more, and the test is finished
// elsewhere.

namespace adql::planning {

/// Narrows a service's relation by covers of the regions in `conditions`, which stay pending. If
/// the service must be asked for each cone apart, the relation becomes an input at the coordinator.
void cover_regions(Workspace& space, PlacedRelation& placed, const bound::Exprs& conditions);

}  // namespace adql::planning
