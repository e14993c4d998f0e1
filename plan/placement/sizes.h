#pragma once

#include "plan/placement/workspace.h"

// Estimates of rows. They steer the plan, and never its answer.

namespace adql::planning {

/// Fills Workspace::sizes anew, from metadata and, if there is a prober, from probes.
void measure_tables(Workspace& space, const Prober& prober);

Size size_of(const Workspace& space, const bound::QueryPtr& query);
Size size_of(const Workspace& space, const bound::RelationPtr& from, bound::Exprs conditions = {});
Size size_of_join(Size left, Size right, bound::JoinKind kind, bool linked);

}  // namespace adql::planning
