#pragma once

#include <string>

#include "adql/plan/planner.h"

namespace adql {

/// A plan's URL as the federation has it, password and all. If the federation has no such URL it
/// comes back unchanged, and the engine's client looks where it usually does.
std::string with_credentials(const std::string& url, const Federation& federation);

}  // namespace adql
