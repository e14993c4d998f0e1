#pragma once

#include "plan/placement/workspace.h"

// What a site can run.

namespace adql::planning {

/// True if the site has the query's tables and functions, and takes the uploads that it needs.
bool has_all_for(const Workspace& space, const bound::QueryPtr& query, Site site);

/// True if the site's dialect can express the query. It costs about as much as emitting SQL.
bool dialect_takes(const Workspace& space, const bound::QueryPtr& query, Site site);

/// Both of those. Dialects express nearly every query, so one is taken on trust until it refuses a
/// finished plan, and its site joins Workspace::limited_sites. The query is then placed again.
bool runs_at(const Workspace& space, const bound::QueryPtr& query, Site site);

}  // namespace adql::planning
