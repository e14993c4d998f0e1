#pragma once

#include <string_view>

#include "adql/schema/catalog.h"

namespace adql::duck {

/// A column of the type that DuckDB calls `name`, such as "DECIMAL(9,3)" or "FLOAT[]". Unless ADQL
/// has that very type, it `needs_conversion`.
Column column_of_type(std::string_view name);

}  // namespace adql::duck
