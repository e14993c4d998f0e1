#pragma once

#include <string>

#include "adql/runtime/run.h"

// A slip in a query must not have a TAP service send its whole survey.

namespace adql {

/// Throws `large-fetch` if any step of the plan may fetch more rows from a service than the
/// executor allows. Where the plan cannot tell, the service is asked for a count.
void refuse_large_fetches(Executor& executor, const ExecPlan& plan,
                          const Cancellation& cancellation);

/// The same error, for a step that has passed the limit although it was not expected to.
[[noreturn]] void stop_large_fetch(const ExecPlan& plan, std::int64_t most);

}  // namespace adql
