#pragma once

#include <vector>

#include "runtime/duck/functions.h"

namespace adql {

/// adql_add, adql_subtract, adql_multiply and adql_divide fail where DuckDB's own operators would
/// overflow to infinity. adql_power is a faster POWER, and adql_number gives NULL for NaN.
std::vector<duck::Function> checked_arithmetic();

}  // namespace adql
