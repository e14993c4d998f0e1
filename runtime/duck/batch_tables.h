#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/duck/database.h"

namespace adql::duck {

/// Batches that DuckDB reads where they lie.
struct BatchTable {
  std::vector<duckdb_type> types;
  std::optional<std::int64_t> rows;
  /// Gives the next batch, or false past the last.
  using Fetch = std::function<bool(Batch&)>;
  /// Called for each scan of the table. It must not throw.
  std::function<Fetch()> start;
  /// How many threads may call a scan's Fetch at once.
  std::size_t readers = 1;
};

/// The type in which a column of batches is given to DuckDB. Timestamps go as text.
duckdb_type vector_type(Type type);

/// The BatchTables of one database. Safe from many threads.
class BatchTables {
 public:
  explicit BatchTables(Connection& connection);

  /// Gives what SQL puts in FROM to read the table, whose columns are c0, c1... That works for as
  /// long as `table` lives.
  std::string add(const std::shared_ptr<const BatchTable>& table);

  /// How much has been read of the table whose scan last gave rows, if its size is known.
  std::optional<double> share_scanned() const;

  struct Shelf;

 private:
  std::shared_ptr<Shelf> shelf_;
};

}  // namespace adql::duck
