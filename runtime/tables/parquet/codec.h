#pragma once

#include "runtime/duck/batch_tables.h"
#include "runtime/duck/database.h"

namespace adql::parquet {

/// The DuckDB that decodes and encodes Parquet for the whole process. It runs no SQL but ours, and
/// has no threads: each caller's own does the work.
class Codec {
 public:
  static Codec& instance();

  duck::Connection connect() const { return duck::Connection(database_); }
  duck::BatchTables& batch_tables() { return batch_tables_; }

 private:
  Codec();

  duck::Database database_;
  duck::Connection first_connection_;
  duck::BatchTables batch_tables_;
};

}  // namespace adql::parquet
