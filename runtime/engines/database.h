#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/engines/engine.h"

namespace adql {

/// The rows of one statement, as the engine's client library gives them.
class Cursor {
 public:
  /// Reads past any rows that are left, so that the connection can be used again.
  virtual ~Cursor() = default;
  /// Fills `row`, which already has the right width.
  virtual bool fetch(Row& row) = 0;
};

/// What the SQL engines share. A subclass makes plain blocking calls; this class cancels them,
/// gives values their types, and makes temporary tables.
class Database : public Engine {
 public:
  Catalog catalog(const Cancellation& cancellation) final;
  void load(const Table& given, RowReader& rows, const Cancellation& cancellation) final;
  void unload(const Table& table) noexcept final;
  void execute(const std::string& statement, const Cancellation& cancellation) final;
  std::unique_ptr<RowReader> query(const std::string& statement, const std::vector<Column>& columns,
                                   const Cancellation& cancellation) final;

  /// All the rows of a small query with `width` columns, as they come.
  std::vector<Row> select(const std::string& statement, std::size_t width);

 protected:
  virtual Catalog read_catalog() = 0;
  virtual void run(const std::string& statement) = 0;
  virtual std::unique_ptr<Cursor> open(const std::string& statement,
                                       const std::vector<Column>& columns) = 0;

  virtual std::string quote(std::string_view name) const;
  virtual std::string column_type(Type type) const = 0;
  /// Copies rows into a table that exists, in the engine's fastest way.
  virtual void insert(const Table& table, RowReader& rows) = 0;
  virtual std::string index_statement(const Table& table, std::size_t index) const;
  virtual std::string analyse_statement(const Table& table) const = 0;
  /// Drops a temporary table, and never a permanent one of the same name.
  virtual std::string drop_statement(const Table& table) const = 0;

  /// These two are called from another thread: stop the running statement; cut the connection.
  virtual void interrupt() = 0;
  virtual void sever() {}

 private:
  class Reader;
  template <typename Work>
  auto cancellably(const Cancellation& cancellation, const Work& work);
};

/// Throws an Error if the SQLSTATE blames the data, as overflow does, and otherwise an EngineError.
[[noreturn]] void throw_engine_failure(std::string_view engine, std::string_view sqlstate,
                                       std::string_view message);
[[noreturn]] void throw_connection_failure(std::string_view url, std::string_view message);

/// Runs a statement even after cancellation, for a short time, and ignores failure.
void clean_up(Engine& engine, const std::string& statement) noexcept;

/// A cell of a catalogue query; NULL is empty, or 0.
std::string text_in(const Value& cell);
std::int64_t integer_in(const Value& cell);

/// A column of this type; an Opaque one holds bytes.
Column stored_as(Type type, bool needs_conversion = false);

}  // namespace adql
