#pragma once

#include <chrono>
#include <string>

#include "adql/runtime/io/io.h"

// Waiting, so as to be polite to a service.

namespace adql::tap {

void wait_for(std::chrono::milliseconds time, const Cancellation& cancellation);

/// Waits until this process may send the service another query, at `rate` of them a second.
void wait_for_turn(const std::string& service, double rate, const Cancellation& cancellation);

}  // namespace adql::tap
