#pragma once

#include <string>

#include "adql/plan/exec_plan.h"
#include "adql/runtime/rows/rows.h"

namespace adql {

/// Appends a line about `plan` to each of its log destinations that takes this level. One that
/// cannot be written gets a warning in the report, and never holds up the run.
void log_event(const ExecPlan& plan, LogDestination::Level level, const std::string& message,
               Report& report);

}  // namespace adql
