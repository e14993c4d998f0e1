#pragma once

#include "plan/placement/workspace.h"

namespace adql::planning {

/// Replaces each published table with the publishers that cover what the query asks of it. If none
/// do, throws Error; or, where partial answers are allowed, says so in Workspace::partial.
/// False if the query reads no published table.
bool choose_publishers(Workspace& space);

}  // namespace adql::planning
