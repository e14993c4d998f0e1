#pragma once

#include "plan/placement/workspace.h"

// Rewrites that let a query which spans sites ship fewer rows. None changes the answer.

namespace adql::planning {

/// Puts each definition's query where it is used, so that it is planned like any subquery. Those
/// that are left must be computed just once.
void inline_definitions(Workspace& space);

/// A small table is joined to each operand of a UNION ALL of several sites, so that it can travel
/// to them.
void join_each_operand(Workspace& space);

/// Over a UNION ALL of several sites, each operand does its share of an aggregate or a TOP.
void split_over_unions(Workspace& space);

/// `x IN (SELECT y FROM a service)` and its negation become EXISTS, so that only the x's are looked
/// up there.
void correlate_service_lists(Workspace& space);

/// The subquery of an IN sends each value once.
void send_distinct_keys(Workspace& space);

}  // namespace adql::planning
