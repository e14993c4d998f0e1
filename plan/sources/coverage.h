#pragma once

#include "plan/placement/workspace.h"

namespace adql::planning {

/// Replaces each table whose coverage misses the query's region with an input that has no rows.
/// Everything around it stays, so outer joins, drop-outs and counts are still right.
void skip_uncovered_tables(Workspace& space);

}  // namespace adql::planning
