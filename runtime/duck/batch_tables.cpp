#include "runtime/duck/batch_tables.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <mutex>

#include "runtime/duck/vectors.h"

// The table function adql_batches(number).

namespace adql::duck {

struct BatchTables::Shelf {
  std::mutex mutex;
  std::map<std::int64_t, std::weak_ptr<const BatchTable>> tables;
  std::int64_t count = 0;
  std::atomic<double> share_scanned = 0;
};

namespace {

using SharedShelf = std::shared_ptr<BatchTables::Shelf>;
using SharedTable = std::shared_ptr<const BatchTable>;

/// What the threads of one scan share.
struct SharedScan {
  SharedTable table;
  std::vector<std::size_t> columns;
  BatchTable::Fetch fetch = table->start();
  std::atomic<std::size_t> rows_fetched = 0;
};

struct ThreadScan {
  Batch batch;
  std::size_t next_row = 0;
};

template <typename Held>
void destroy(void* held) {
  delete static_cast<Held*>(held);
}

void bind_batches(duckdb_bind_info info) {
  const Handle<duckdb_value, duckdb_destroy_value> number(duckdb_bind_get_parameter(info, 0));
  BatchTables::Shelf& shelf = **static_cast<SharedShelf*>(duckdb_bind_get_extra_info(info));
  const std::lock_guard lock(shelf.mutex);
  const SharedTable table = shelf.tables[duckdb_get_int64(number.get())].lock();
  if (!table) return duckdb_bind_set_error(info, "the table is gone");
  for (std::size_t i = 0; i < table->types.size(); ++i) {
    duckdb_bind_add_result_column(info, fmt::format("c{}", i).c_str(),
                                  LogicalType(duckdb_create_logical_type(table->types[i])).get());
  }
  if (table->rows) duckdb_bind_set_cardinality(info, static_cast<idx_t>(*table->rows), true);
  duckdb_bind_set_bind_data(info, new SharedTable(table), destroy<SharedTable>);
}

void start_scan(duckdb_init_info info) {
  auto* scan = new SharedScan{*static_cast<SharedTable*>(duckdb_init_get_bind_data(info))};
  duckdb_init_set_init_data(info, scan, destroy<SharedScan>);
  for (std::size_t i = 0; i < duckdb_init_get_column_count(info); ++i)
    scan->columns.push_back(duckdb_init_get_column_index(info, i));
  duckdb_init_set_max_threads(info, scan->table->readers);
}

void count_batch(duckdb_function_info info, SharedScan& scan, const Batch& batch) {
  const auto fetched = static_cast<double>(scan.rows_fetched += batch.rows);
  const auto all = static_cast<double>(scan.table->rows.value_or(0));
  (*static_cast<SharedShelf*>(duckdb_function_get_extra_info(info)))->share_scanned =
      fetched < all ? fetched / all : 0;
}

void scan_batches(duckdb_function_info info, duckdb_data_chunk output) {
  auto& shared = *static_cast<SharedScan*>(duckdb_function_get_init_data(info));
  auto& [batch, next_row] = *static_cast<ThreadScan*>(duckdb_function_get_local_init_data(info));
  try {
    if (next_row == batch.rows) {
      if (!shared.fetch(batch)) return;
      next_row = 0;
      count_batch(info, shared, batch);
    }
    const std::size_t count = std::min<std::size_t>(batch.rows - next_row, duckdb_vector_size());
    for (std::size_t i = 0; i < shared.columns.size(); ++i) {
      if (shared.columns[i] >= batch.columns.size()) continue;  // COUNT(*) asks for none of ours.
      fill_vector(duckdb_data_chunk_get_vector(output, i), batch.columns[shared.columns[i]],
                  next_row, count);
    }
    next_row += count;
    duckdb_data_chunk_set_size(output, count);
  } catch (...) {
    duckdb_function_set_error(info, current_failure().c_str());
  }
}

}  // namespace

duckdb_type vector_type(Type type) {
  switch (type) {
    case Type::Boolean: return DUCKDB_TYPE_BOOLEAN;
    case Type::SmallInt: return DUCKDB_TYPE_SMALLINT;
    case Type::Integer: return DUCKDB_TYPE_INTEGER;
    case Type::BigInt: return DUCKDB_TYPE_BIGINT;
    case Type::HugeInt: return DUCKDB_TYPE_HUGEINT;
    case Type::Real: return DUCKDB_TYPE_FLOAT;
    case Type::Double: return DUCKDB_TYPE_DOUBLE;
    default: return DUCKDB_TYPE_VARCHAR;
  }
}

BatchTables::BatchTables(Connection& connection) : shelf_(std::make_shared<Shelf>()) {
  const Handle<duckdb_table_function, duckdb_destroy_table_function> handle(
      duckdb_create_table_function());
  duckdb_table_function function = handle.get();
  duckdb_table_function_set_name(function, "adql_batches");
  duckdb_table_function_add_parameter(
      function, LogicalType(duckdb_create_logical_type(DUCKDB_TYPE_BIGINT)).get());
  duckdb_table_function_set_extra_info(function, new SharedShelf(shelf_), destroy<SharedShelf>);
  duckdb_table_function_supports_projection_pushdown(function, true);
  duckdb_table_function_set_bind(function, bind_batches);
  duckdb_table_function_set_init(function, start_scan);
  duckdb_table_function_set_local_init(function, [](duckdb_init_info info) {
    duckdb_init_set_init_data(info, new ThreadScan, destroy<ThreadScan>);
  });
  duckdb_table_function_set_function(function, scan_batches);
  if (duckdb_register_table_function(connection.get(), function) != DuckDBSuccess)
    throw EngineError("engine-failed"_code, "DuckDB refuses our table function");
}

std::optional<double> BatchTables::share_scanned() const {
  const double share = shelf_->share_scanned;
  return share > 0 ? std::optional(share) : std::nullopt;
}

std::string BatchTables::add(const std::shared_ptr<const BatchTable>& table) {
  const std::lock_guard lock(shelf_->mutex);
  std::erase_if(shelf_->tables, [](const auto& entry) { return entry.second.expired(); });
  shelf_->tables[++shelf_->count] = table;
  return fmt::format("adql_batches({})", shelf_->count);
}

}  // namespace adql::duck
