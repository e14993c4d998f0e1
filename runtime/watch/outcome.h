#pragma once

#include <functional>
#include <string>

#include "adql/runtime/watch/watch.h"

namespace adql::watch {

/// Runs `work`, and adds its Error, after the `subject`, to the outcome. Cancellation and a failure
/// of the state are passed on.
void attempt(Outcome& outcome, const Cancellation& cancellation, const std::function<void()>& work,
             const std::function<std::string()>& subject);

}  // namespace adql::watch
