#pragma once

#include <vector>

#include "plan/placement/placed_relation.h"

// A match that is spread over sites.

namespace adql::planning {

/// For each bounded match that has two or more, but not all, of its columns here: the same bound on
/// the members that are. Chi-square never falls as members are added, so nothing is lost.
bound::Exprs partial_matches(const bound::Exprs& conditions, const bound::ColumnSet& columns);

/// Adds to a fragment, and to its `columns`, the running sums of the members that it holds, and
/// makes what is pending resume from those. The members' own columns then need not travel.
void carry_sums(Workspace& space, Fragment& fragment, std::vector<bound::ColumnId>& columns,
                Pending& pending);

/// Fills Workspace::roles.
void find_match_roles(Workspace& space);

}  // namespace adql::planning
