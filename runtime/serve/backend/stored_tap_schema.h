#pragma once

#include <optional>

#include "adql/runtime/run.h"

namespace adql::serve {

/// The tables that the executor's own database publishes in a TAP_SCHEMA, of TAP 1.0 or 1.1.
/// Nothing if it has none. Throws Error.
std::optional<Catalog> read_stored_tap_schema(Executor& executor);

}  // namespace adql::serve
