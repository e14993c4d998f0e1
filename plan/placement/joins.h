#pragma once

#include "plan/placement/placed_relation.h"

// Ordering the tables of a FROM clause, and choosing where each join runs.

namespace adql::planning {

/// Places a FROM clause and all the conditions of `own`. Those of `offered` belong to an enclosing
/// join: it takes the ones that it can apply without moving any rows, and leaves the rest.
PlacedRelation place_from(Workspace& space, const bound::RelationPtr& from, Pending& own,
                          bound::Exprs& offered);
/// Places a table, a subquery or an outer join, and takes the `conditions` that it can apply.
PlacedRelation place_part(Workspace& space, const bound::RelationPtr& part,
                          bound::Exprs& conditions);

}  // namespace adql::planning
