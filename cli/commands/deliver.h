#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "adql/plan/planner.h"
#include "adql/runtime/io/io.h"
#include "adql/runtime/rows/rows.h"
#include "cli/command.h"

namespace adql::cli {

/// -o, --format, --report, --timeout
Options delivery_options();

/// A plan's result. Its position is the first of those of the plan's tables that it has by name,
/// in ICRS and in degrees.
Table result_of(const ExecPlan& plan, const Federation& federation);

using StartRows = std::function<std::unique_ptr<RowReader>(const Cancellation&)>;

/// Starts the rows and writes them where the options say, with progress, Ctrl-C and the time limit
/// seen to. `warnings` are the compiler's, for the report. A result with no columns has gone to a
/// destination, so nothing is written. Throws Error.
void deliver(const Arguments& arguments, const Table& result, const Diagnostics& warnings,
             Report& report, const StartRows& start);

}  // namespace adql::cli
