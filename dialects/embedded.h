#pragma once

#include "adql/dialects/dialect.h"

namespace adql {

/// The `sqlite` dialect, with positional joins that use the in-memory index of our embedded SQLite.
const Dialect& embedded_dialect();

}  // namespace adql
