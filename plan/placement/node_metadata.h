#pragma once

#include <vector>

#include "plan/placement/workspace.h"

namespace adql::planning {

/// The least that a node must be told to compile these statements well: the tables that they read,
/// cut to the columns that they or an index use, and the functions that they call.
Catalog metadata_for(const Workspace& space, const std::vector<bound::QueryPtr>& statements,
                     Site site);

bool has_functions_for(const Workspace& space, const bound::QueryPtr& query, Site site);

}  // namespace adql::planning
