#pragma once

#include <vector>

#include "runtime/duck/functions.h"

namespace adql {

/// adql_add, adql_subtract, adql_multiply and adql_divide, of doubles. Where DuckDB's own operators
/// would overflow to infinity, these fail.
std::vector<duck::Function> checked_arithmetic();

}  // namespace adql
