#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "adql/runtime/run.h"

namespace adql {

/// True for a database whose dialect has the statements of Dialect::Storage.
bool can_store_tables(const std::string& url);

/// A database in which tables are made. connect() opens a SQLite file only to read, so here one is
/// attached to an empty database, and is made if there is none. Everything throws Error.
class WritableDatabase {
 public:
  /// The executor makes the connection. `cancellation` must outlive this.
  WritableDatabase(const std::string& url, const Executor& executor,
                   const Cancellation& cancellation);

  const Dialect& dialect() const { return dialect_; }
  /// True for a SQLite file, and false for a server.
  bool is_file() const { return is_file_; }
  /// A stored table's name in SQL.
  std::string name_of(const std::string& table) const;
  std::string name_of(const Table& table) const;
  /// The statement that makes an empty SQLite table. Unlike CREATE TABLE AS, it marks timestamps,
  /// which would otherwise be read back as text.
  std::string create_sqlite_table(const std::string& table,
                                  const std::vector<Column>& columns) const;
  /// The list of names and types in that statement.
  std::string declare_columns(const std::vector<Column>& columns) const;
  /// Empty if there is no such stored table.
  std::vector<std::string> column_names(const std::string& table);

  /// The tables of a server; none for a SQLite file.
  Catalog catalog() { return engine_->catalog(cancellation_); }

  /// Puts rows in a temporary table.
  void load(const Table& table, RowReader& rows);
  void unload(const Table& table) noexcept;

  void execute(const std::string& statement);
  /// Runs all of the statements, or none.
  void transact(const std::vector<std::string>& statements);
  std::vector<Row> select(const std::string& query, const std::vector<Column>& columns);
  /// Gives the space of dropped tables back, where that does not happen by itself.
  void compact();

 private:
  Engine& attached();

  const Cancellation& cancellation_;
  bool is_file_;
  /// The SQLite file, until a statement needs it. So a load that fails leaves no empty file.
  std::optional<std::string> to_attach_;
  std::unique_ptr<Engine> engine_;
  const Dialect& dialect_;
};

}  // namespace adql
