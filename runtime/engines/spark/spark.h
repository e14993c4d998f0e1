#pragma once

#include <memory>
#include <string>

#include "adql/runtime/engines/engine.h"

namespace adql {

/// spark://HOST:PORT, the master of a standalone cluster. It has no tables but those that it is
/// given. Throws Error.
std::unique_ptr<Engine> connect_spark(const std::string& url);

}  // namespace adql
