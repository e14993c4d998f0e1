#pragma once

#include <vector>

#include "plan/placement/placed_relation.h"

// An XMATCH whose members lie at several sites.

namespace adql::planning {

/// From XMATCH(a, b, c) < 3, where `columns` has only those of a and b, gives XMATCH(a, b) < 3.
/// Chi-square never falls as members are added, so that drops no row that the whole match keeps.
bound::Exprs partial_matches(const bound::Exprs& conditions, const bound::ColumnSet& columns);

/// Adds to a fragment, and to its `columns`, the running sums of the members that it holds, and
/// makes what is pending resume from those. The members' own columns then need not travel.
void carry_sums(Workspace& space, Fragment& fragment, bound::ColumnIds& columns, Pending& pending);

/// Fills Workspace::roles.
void find_match_roles(Workspace& space);

}  // namespace adql::planning
