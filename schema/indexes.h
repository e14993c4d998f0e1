#pragma once

#include <algorithm>
#include <string_view>

#include "adql/schema/catalog.h"

namespace adql {

/// Whether an index has this column first, and so can find rows by it alone.
inline bool leads_an_index(const Table& table, std::string_view column) {
  return std::ranges::any_of(table.indexes, [&](const Index& index) {
    return !index.columns.empty() && index.columns.front() == column;
  });
}

}  // namespace adql
