#pragma once

#include "plan/placement/workspace.h"

// Fragments become ExecPlans.

namespace adql::planning {

/// Whether the site has the query's tables and functions, takes its inputs, and can express it. The
/// only sure way to know the last is to translate it.
bool runs_at(const Workspace& space, const bound::QueryPtr& query, Site site);

/// The whole tree, in which each child gives only the columns that its parent reads. Throws Error.
ExecPlan assemble(Workspace& space, const Fragment& root);

/// The plan of a fragment that has no inputs.
ExecPlan assemble_alone(const Workspace& space, const Fragment& fragment);

}  // namespace adql::planning
