#pragma once

#include <memory>
#include <string>

#include "runtime/duck/batch_tables.h"
#include "runtime/rows/spool.h"

namespace adql {

/// Rows that DuckDB reads from our own batches, with no copy of its own.
struct HeldTable {
  std::shared_ptr<const duck::BatchTable> batches;
  std::string query;  ///< It gives each column as its type, for as long as `batches` lives.
};

/// Throws Error for a value that DuckDB cannot hold exactly.
HeldTable hold_table(const std::vector<Column>& columns, const Spool& rows, std::size_t threads,
                     duck::BatchTables& tables);
/// Rows that are made as each scan asks for them. Their types must be known.
HeldTable stream_table(const Table& table, const OpenRows& open, std::size_t threads,
                       duck::BatchTables& tables);

}  // namespace adql
