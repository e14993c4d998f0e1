#pragma once

#include "plan/placement/workspace.h"

// What a site can run.

namespace adql::planning {

/// True if the site has the query's tables and functions, and takes the uploads that it needs.
bool has_all_for(const Workspace& space, const bound::QueryPtr& query, Site site);

/// True if the site's dialect can express the query. It costs about as much as emitting SQL.
bool dialect_takes(const Workspace& space, const bound::QueryPtr& query, Site site);

/// True if the site has the query's tables and functions, and its dialect can express it. Nearly
/// every query can be expressed, so a dialect is asked only once it has refused a finished plan,
/// which puts its site in Workspace::limited_sites.
bool runs_at(const Workspace& space, const bound::QueryPtr& query, Site site);

}  // namespace adql::planning
