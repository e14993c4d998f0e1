#pragma once

#include "adql/dialects/dialect.h"

namespace adql {

/// The `duckdb` dialect, with the functions that we add to the DuckDB in this process.
const Dialect& embedded_dialect();

}  // namespace adql
