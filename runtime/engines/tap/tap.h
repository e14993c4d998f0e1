#pragma once

#include <memory>
#include <string>

#include "adql/runtime/engines/engine.h"

namespace adql {

enum class Redirects { Anywhere, WithinService };

/// Connects to `http(s)://host/path`, which may end with `?mode=sync` or `?mode=async`. By
/// default a query is synchronous, and is sent again as a job if it takes too long.
std::unique_ptr<Engine> connect_tap(const std::string& url, const Cancellation& cancellation,
                                    Redirects redirects);

}  // namespace adql
