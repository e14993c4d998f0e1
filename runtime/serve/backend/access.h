#pragma once

#include <string>

#include "runtime/serve/backend/exchange.h"
#include "runtime/serve/backend/settings.h"

namespace adql::serve {

/// Throws Error if these settings would open the service to a network unawares.
void check_exposure(const Settings& settings);

/// Throws Refusal unless the request may be answered.
void check_access(const Request& request, const Settings& settings);

/// Whether the caller may do more than read.
bool is_trusted(const Request& request, const Settings& settings);

/// What the caller knows the service as, with no final slash.
std::string base_url(const Request& request, const Settings& settings);

}  // namespace adql::serve
