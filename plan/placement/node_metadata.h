#pragma once

#include "plan/bound_query.h"
#include "plan/placement/workspace.h"

// What a node must know besides its query.

namespace adql::planning {

/// The options for compiling a program at a site. Their catalog has the site's extensions and the
/// functions that the program calls; a bound program holds its tables itself.
CompileOptions options_for(const Workspace& space, const bound::Program& program, Site site);

/// The catalog that is saved beside the query's ADQL, so that it binds in the same way again. It
/// adds the tables that are read, cut down to the columns that the query or an index uses.
Catalog metadata_for(const BoundQuery& query);

bool has_functions_for(const Workspace& space, const bound::QueryPtr& query, Site site);

}  // namespace adql::planning
