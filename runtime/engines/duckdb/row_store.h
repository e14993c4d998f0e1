#pragma once

#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "runtime/duck/vectors.h"
#include "runtime/engines/sky/pages.h"

namespace adql {

/// The rows of the side of a positional join that is searched. A row's cells lie together, since
/// rows are fetched in no order, and each piece of memory that is read costs a wait.
class RowStore {
 public:
  explicit RowStore(MemoryBudget& budget) : arena_(budget) {}

  /// Copies up to 2,048 rows, and gives the number of the first. The columns have the same types
  /// in each call. NaN becomes NULL. Safe from many threads.
  std::uint32_t add(std::span<const duck::Vector> columns, std::size_t rows);

  /// Starts to bring a row into the cache.
  void prefetch(std::uint32_t row) const {
    __builtin_prefetch(record(row));
    __builtin_prefetch(record(row) + record_bytes_ - 1);
  }
  /// Fills `cells`, which has the column's type. Only the low 32 bits of each of `rows` count, and
  /// a NULL gives NULL. Text is not copied.
  void gather(std::size_t column, const duck::Vector& rows, std::size_t count,
              duck::Vector& cells) const;

 private:
  static constexpr std::uint32_t block_rows = 2048;

  struct Field {
    duckdb_type type;
    std::size_t width;
    std::size_t offset;
  };

  void lay_out(std::span<const duck::Vector> columns);
  void copy_column(std::size_t column, const duck::Vector& cells, std::size_t rows, char* block);
  const char* record(std::uint32_t row) const {
    return blocks_[row / block_rows] + row % block_rows * record_bytes_;
  }

  Arena arena_;
  std::mutex mutex_;
  std::vector<Field> fields_;
  std::size_t record_bytes_ = 0;  ///< A bit for each cell that is NULL, and then the cells.
  std::vector<const char*> blocks_;
};

}  // namespace adql
