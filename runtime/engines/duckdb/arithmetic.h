#pragma once

#include <vector>

#include "runtime/duck/functions.h"

namespace adql {

/// adql_add, adql_subtract, adql_multiply, adql_divide and adql_power fail where DuckDB's own
/// operators would overflow to infinity. adql_number gives NULL for NaN.
std::vector<duck::Function> checked_arithmetic();

}  // namespace adql
