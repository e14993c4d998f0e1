#include "runtime/engines/duckdb/held_table.h"

#include <fmt/core.h>

#include <atomic>
#include <cmath>
#include <mutex>

#include "base/number_range.h"
#include "base/text.h"
#include "runtime/tables/common/cells.h"

namespace adql {
namespace {

/// DuckDB needs one type for a column whose own does not say what its values are.
class ValueSurvey {
 public:
  void add(const Value& cell) {
    if (is_null(cell)) return;
    has_values_ = true;
    has_text_ |= std::holds_alternative<std::string>(cell);
    has_huge_ |= std::holds_alternative<std::uint64_t>(cell);
    range_.add(cell);
    const auto* number = std::get_if<double>(&cell);
    if (number == nullptr) return;
    has_doubles_ = true;
    fits_decimals_ = fits_decimals_ && std::abs(*number) < 1e20 &&
                     parse_double(fmt::format("{:.18f}", *number)) == *number;
  }

  Type type(const Column& column) const {
    if (!has_values_) return column.type == Type::Unknown ? Type::Null : Type::Double;
    if (has_text_) return Type::Text;
    if (!has_doubles_) return has_huge_ ? Type::HugeInt : Type::BigInt;
    if (range_.plainest(Type::Decimal) == Type::Double) return Type::Double;
    if (fits_decimals_) return Type::Decimal;
    throw Error("overflow"_code,
                fmt::format("column {} has both long integers and very large or small numbers, "
                            "which no one type holds exactly",
                            column.name),
                "CAST the column to DOUBLE PRECISION");
  }

 private:
  NumberRange range_;
  bool has_values_ = false;
  bool has_text_ = false;
  bool has_huge_ = false;
  bool has_doubles_ = false;
  bool fits_decimals_ = true;
};

bool needs_survey(Type type) {
  return type < Type::Boolean || type == Type::Decimal || type == Type::Number;
}

std::vector<Type> held_types(const std::vector<Column>& columns, const Spool& rows) {
  std::vector<ValueSurvey> surveys(columns.size());
  const bool has_work = std::ranges::any_of(columns, needs_survey, &Column::type);
  for (std::size_t number = 0; has_work && number < rows.batch_count(); ++number) {
    const Batch batch = rows.batch(number);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (!needs_survey(columns[i].type) || batch.columns[i].layout == Array::Layout::Null)
        continue;
      Value cell;
      for (std::size_t row = 0; row < batch.rows; ++row) {
        batch.columns[i].get(row, cell);
        surveys[i].add(cell);
      }
    }
  }
  std::vector<Type> types;
  for (std::size_t i = 0; i < columns.size(); ++i)
    types.push_back(needs_survey(columns[i].type) ? surveys[i].type(columns[i]) : columns[i].type);
  return types;
}

std::string held_value(Type type, std::size_t place) {
  if (type == Type::Null) return "NULL";
  if (type == Type::Timestamp) return fmt::format("CAST(c{} AS TIMESTAMP)", place);
  if (type == Type::Decimal) return fmt::format("CAST(c{} AS DECIMAL(38, 18))", place);
  return fmt::format("c{}", place);
}

HeldTable as_held(const std::shared_ptr<duck::BatchTable>& batches, const std::vector<Type>& types,
                  duck::BatchTables& tables) {
  std::vector<std::string> values;
  for (const Type type : types) {
    batches->types.push_back(duck::vector_type(type));
    values.push_back(held_value(type, values.size()));
  }
  return {batches, fmt::format("SELECT {} FROM {}", join(values, ", "), tables.add(batches))};
}

/// One scan of a stream, which DuckDB's threads take turns to read.
struct StreamScan {
  OpenRows open;
  std::mutex mutex;
  std::unique_ptr<RowReader> rows;

  bool fetch(Batch& batch) {
    const std::lock_guard lock(mutex);
    if (open) rows = std::exchange(open, nullptr)();
    // After a failure or the end, the other threads must not read on.
    std::unique_ptr<RowReader> held = std::move(rows);
    if (!held || !held->next_batch(batch)) return false;
    rows = std::move(held);
    return true;
  }
};

}  // namespace

HeldTable hold_table(const std::vector<Column>& columns, const Spool& rows, std::size_t threads,
                     duck::BatchTables& tables) {
  const auto batches = std::make_shared<duck::BatchTable>();
  batches->rows = rows.size();
  batches->readers = std::clamp<std::size_t>(rows.batch_count(), 1, threads);
  batches->start = [rows] {
    return [rows, next = std::make_shared<std::atomic<std::size_t>>()](Batch& batch) {
      const std::size_t number = (*next)++;
      if (number < rows.batch_count()) batch = rows.batch(number);
      return number < rows.batch_count();
    };
  };
  return as_held(batches, held_types(columns, rows), tables);
}

HeldTable stream_table(const Table& table, const OpenRows& open, std::size_t threads,
                       duck::BatchTables& tables) {
  const auto batches = std::make_shared<duck::BatchTable>();
  batches->rows = table.row_count;
  batches->readers = threads;
  batches->start = [open] {
    const auto scan = std::make_shared<StreamScan>();
    scan->open = open;
    return std::bind_front(&StreamScan::fetch, scan);
  };
  std::vector<Type> types;
  types.reserve(table.columns.size());
  for (const Column& column : table.columns)
    types.push_back(column.holds_only_null ? Type::Null : column.type);
  return as_held(batches, types, tables);
}

}  // namespace adql
