#include "runtime/engines/duckdb/row_store.h"

#include <cmath>
#include <cstring>
#include <type_traits>

namespace adql {
namespace {

std::size_t width_of(duckdb_type type) {
  switch (type) {
    case DUCKDB_TYPE_SMALLINT: return 2;
    case DUCKDB_TYPE_INTEGER:
    case DUCKDB_TYPE_FLOAT: return 4;
    case DUCKDB_TYPE_HUGEINT:
    case DUCKDB_TYPE_VARCHAR: return 16;
    default: return 8;
  }
}

/// With a constant width, a cell is copied by one instruction.
template <typename Action>
void with_width(std::size_t width, const Action& action) {
  switch (width) {
    case 2: return action(std::integral_constant<std::size_t, 2>());
    case 4: return action(std::integral_constant<std::size_t, 4>());
    case 8: return action(std::integral_constant<std::size_t, 8>());
    default: return action(std::integral_constant<std::size_t, 16>());
  }
}

bool is_nan_cell(const duck::Vector& cells, duckdb_type type, std::size_t i) {
  return (type == DUCKDB_TYPE_DOUBLE && std::isnan(cells.cells<double>()[i])) ||
         (type == DUCKDB_TYPE_FLOAT && std::isnan(cells.cells<float>()[i]));
}

}  // namespace

void RowStore::lay_out(std::span<const duck::Vector> columns) {
  record_bytes_ = (columns.size() + 7) / 8;
  for (const duck::Vector& column : columns) {
    fields_.push_back({column.type(), width_of(column.type()), record_bytes_});
    record_bytes_ += fields_.back().width;
  }
}

std::uint32_t RowStore::add(std::span<const duck::Vector> columns, std::size_t rows) {
  std::unique_lock lock(mutex_);
  if (blocks_.empty()) lay_out(columns);
  if (blocks_.size() >= UINT32_MAX / block_rows)
    throw Error("out-of-memory"_code, "the table has too many rows to be searched in memory");
  char* const block = arena_.allocate(rows * record_bytes_);
  const auto first = static_cast<std::uint32_t>(blocks_.size()) * block_rows;
  blocks_.push_back(block);
  lock.unlock();
  for (std::size_t i = 0; i < columns.size(); ++i) copy_column(i, columns[i], rows, block);
  return first;
}

void RowStore::copy_column(std::size_t column, const duck::Vector& cells, std::size_t rows,
                           char* block) {
  const Field field = fields_[column];
  const std::size_t stride = record_bytes_;
  with_width(field.width, [&](auto width) {
    char* record = block;
    for (std::size_t i = 0; i < rows; ++i, record += stride) {
      std::memcpy(record + field.offset, cells.cells<char>() + i * width, width);
      if (cells.is_null(i) || is_nan_cell(cells, field.type, i))
        record[column / 8] = static_cast<char>(record[column / 8] | 1 << column % 8);
    }
  });
  if (field.type != DUCKDB_TYPE_VARCHAR) return;

  // The cells of long text point into DuckDB's memory.
  std::size_t bytes = 0;
  for (std::size_t i = 0; i < rows; ++i) bytes += cells.is_null(i) ? 0 : cells.text(i).size();
  char* copy = arena_.allocate(bytes);
  for (std::size_t i = 0; i < rows; ++i) {
    if (cells.is_null(i)) continue;
    const std::size_t size = cells.text(i).copy(copy, std::string_view::npos);
    const duckdb_string_t cell = duck::string_cell({copy, size});
    std::memcpy(block + i * stride + field.offset, &cell, sizeof cell);
    copy += size;
  }
}

void RowStore::gather(std::size_t column, const duck::Vector& rows, std::size_t count,
                      duck::Vector& cells) const {
  const Field field = fields_.at(column);
  if (cells.type() != field.type)
    throw Error("internal-error"_code, "a column has changed its type");
  const auto row_at = [&](std::size_t i) {
    return static_cast<std::uint32_t>(rows.cells<std::int64_t>()[i]);
  };
  with_width(field.width, [&](auto width) {
    for (std::size_t i = 0; i < count; ++i) {
      // The records lie all over memory, so later ones are sent for early.
      const std::size_t later = std::min(i + 24, count - 1);
      if (!rows.is_null(later)) prefetch(row_at(later));
      const char* const from = rows.is_null(i) ? nullptr : record(row_at(i));
      if (from == nullptr || (from[column / 8] >> column % 8 & 1) != 0) {
        cells.set_null(i);
      } else {
        std::memcpy(cells.cells<char>() + i * width, from + field.offset, width);
      }
    }
  });
}

}  // namespace adql
