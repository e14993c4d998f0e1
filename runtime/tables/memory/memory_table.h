#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "adql/runtime/tables/tables.h"

namespace adql {

/// A table whose columns are in the caller's memory, where only those that are wanted are touched.
struct MemoryTable {
  std::vector<Column> columns;
  std::vector<std::size_t> batch_rows;  ///< None is 0.
  std::function<Array(std::size_t batch, std::size_t column)> cells;
};

/// A good size for the batch of that number. The first is small, since it is also read as a sample.
constexpr std::size_t rows_in_batch(std::size_t number) {
  return number == 0 ? 1024 : 65'536;
}

/// It is understood as a file would be: its position is found, also in sexagesimal text. `name` is
/// what messages call it.
std::unique_ptr<TableReader> open_memory_table(MemoryTable table, const std::string& name);

}  // namespace adql
