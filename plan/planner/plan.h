#pragma once

#include "adql/plan/planner.h"

namespace adql {

/// plan() for a program that was bound in `context`, against the federation's tables.
Planning plan_program(bound::Program program, const Federation& federation,
                      const PlanOptions& options, Context context);

}  // namespace adql
