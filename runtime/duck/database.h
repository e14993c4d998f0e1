#pragma once

#include <duckdb.h>

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "adql/runtime/rows/rows.h"

// DuckDB's C API, with ownership and exceptions. Everything here throws Error.

namespace adql::duck {

/// Owns one of DuckDB's handles.
template <typename Raw, void (*Destroy)(Raw*)>
class Handle {
 public:
  explicit Handle(Raw raw = {}) : raw_(raw) {}
  Handle(Handle&& other) noexcept : raw_(std::exchange(other.raw_, {})) {}
  Handle& operator=(Handle&&) = delete;
  ~Handle() { Destroy(&raw_); }

  Raw get() const { return raw_; }
  Raw* address() { return &raw_; }

 private:
  Raw raw_;
};

using LogicalType = Handle<duckdb_logical_type, duckdb_destroy_logical_type>;
using Settings = std::map<std::string, std::string>;

/// A database in this process. It never loads or downloads an extension.
class Database {
 public:
  /// With no path it is empty and in memory. The settings are DuckDB's own.
  Database(const std::string& path, Settings settings);
  duckdb_database get() const { return handle_.get(); }

 private:
  Handle<duckdb_database, duckdb_close> handle_;
};

/// The rows of a query, which runs only as far as they are read.
class Result {
 public:
  /// Each array has the layout that is nearest to its type in DuckDB.
  bool next_batch(Batch& batch);

 private:
  friend class Connection;
  Handle<duckdb_prepared_statement, duckdb_destroy_prepare> statement_;
  Handle<duckdb_result, duckdb_destroy_result> result_;
};

/// One session. It must be destroyed before its database, and after its Result.
class Connection {
 public:
  explicit Connection(const Database& database);
  duckdb_connection get() const { return handle_.get(); }

  void execute(const std::string& statements);
  std::unique_ptr<Result> stream(const std::string& query);
  /// All the rows of a small query.
  std::vector<Row> select(const std::string& query);
  /// These two are safe from any thread.
  void interrupt() { duckdb_interrupt(get()); }
  /// Of the running statement. It is not above 0 unless DuckDB can tell for every scan.
  double share_done() const { return duckdb_query_progress(get()).percentage / 100; }

 private:
  Handle<duckdb_connection, duckdb_disconnect> handle_;
};

/// No exception may pass through DuckDB. This gives the current one as a message for it to fail
/// with, which Connection turns back into the same Error.
std::string current_failure();
/// An expression that makes its query throw this.
std::string failure_in_sql(const Error& error);

std::string name_in_sql(std::string_view name);
/// A list of texts, such as ['a', 'b'].
std::string list_in_sql(const std::vector<std::string>& texts);

}  // namespace adql::duck
