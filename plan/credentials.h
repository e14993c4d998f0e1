#pragma once

#include <string>
#include <string_view>

#include "plan/federation.h"

namespace adql {

/// The URL with no password or token, whether that stood before the host or among the parameters.
std::string without_credentials(std::string_view url);

/// A plan's URL as the federation has it, password and all. If the federation has no such URL it
/// comes back unchanged, and the engine's client looks where it usually does.
std::string with_credentials(const std::string& url, const Federation& federation);

}  // namespace adql
