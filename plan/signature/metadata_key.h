#pragma once

#include <string>

#include "adql/plan/planner.h"

namespace adql::planning {

/// All that a plan depends on besides its query, the prober and the join indexes. A table is
/// immutable and stands for itself by its address, so keep the tables as long as the key.
std::string metadata_key(const Federation& federation, const PlanOptions& options);

}  // namespace adql::planning
