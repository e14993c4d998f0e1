#pragma once

#include <string>
#include <vector>

#include "adql/plan/exec_plan.h"

// A plan in words, for the views that people read.

namespace adql::planning {

/// "1,800,000"
std::string with_commas(std::int64_t count);
/// "about 1,200 rows, 38 kB"
std::string amount_of(const Estimate& estimate);
/// A line for each thing that is special about this node.
std::vector<std::string> remarks_on(const ExecPlan& plan);
std::vector<std::string> lines_of(const std::string& text);

}  // namespace adql::planning
