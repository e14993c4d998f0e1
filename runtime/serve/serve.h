#pragma once

#include <functional>
#include <string>

#include "adql/runtime/io/io.h"
#include "runtime/serve/backend/backend.h"

namespace adql::serve {

/// Answers requests until `stop` asks, then cancels the work in hand and waits for it to clear up.
/// `on_ready` is given lines that list its addresses and tables. Throws Error if it cannot start.
void run_service(Offer offer, const Settings& settings, const Cancellation& stop,
                 const std::function<void(const std::string& text)>& on_ready);

}  // namespace adql::serve
