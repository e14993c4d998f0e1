#include "runtime/engines/sqlite/sqlite.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include <algorithm>
#include <cfenv>
#include <cstring>
#include <span>
#include <system_error>
#include <utility>

#include "base/text.h"
#include "runtime/engines/cells.h"

namespace adql {
namespace {

using SqliteConnection = std::unique_ptr<sqlite3, decltype(&sqlite3_close_v2)>;
using SqliteStatement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

[[noreturn]] void throw_sqlite_failure(sqlite3* connection) {
  const std::string_view message = sqlite3_errmsg(connection);
  // Our SQL raises its own errors as a bad JSON path, whose text the message quotes.
  const std::size_t quote =
      message.find("JSON path") == std::string_view::npos ? 0 : message.find('\'') + 1;
  const std::string_view cause =
      quote == 0 ? message : message.substr(quote, message.size() - quote - 1);
  if (cause.ends_with("more than one row")) throw_engine_failure("SQLite", "21000", cause);
  if (cause.starts_with("text among numbers")) throw_engine_failure("SQLite", "22018", cause);
  if ((sqlite3_errcode(connection) & 0xff) == SQLITE_IOERR) {  // Its message names no cause.
    const std::string reason = std::generic_category().message(sqlite3_system_errno(connection));
    throw_engine_failure("SQLite", "", fmt::format("{}: {}", message, reason));
  }
  const bool overflow = cause == "integer overflow" || cause.starts_with("overflow");
  throw_engine_failure("SQLite", overflow ? "22003" : "", overflow ? cause : message);
}

/// The first statement of `sql`, if it has one.
SqliteStatement prepare(sqlite3* connection, const char* sql, const char** rest = nullptr) {
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v2(connection, sql, -1, &statement, rest) != SQLITE_OK) {
    throw_sqlite_failure(connection);
  }
  return {statement, sqlite3_finalize};
}

/// SQLite gives infinity when a double overflows, so the processor's overflow flag is checked.
bool step(sqlite3_stmt* statement) {
  if (std::fetestexcept(FE_OVERFLOW) != 0) std::feclearexcept(FE_OVERFLOW);
  const int status = sqlite3_step(statement);
  if (status != SQLITE_ROW && status != SQLITE_DONE) {
    throw_sqlite_failure(sqlite3_db_handle(statement));
  }
  if (std::fetestexcept(FE_OVERFLOW) != 0) {
    throw_engine_failure("SQLite", "22003", "a number is too large for a double");
  }
  return status == SQLITE_ROW;
}

void bind_cell(sqlite3_stmt* statement, int position, const Value& cell) {
  int status = SQLITE_OK;
  if (const auto* number = std::get_if<double>(&cell)) {
    status = sqlite3_bind_double(statement, position, *number);
  } else if (const auto* integer = std::get_if<std::int64_t>(&cell)) {
    status = sqlite3_bind_int64(statement, position, *integer);
  } else if (const auto* text = std::get_if<std::string>(&cell)) {
    status = sqlite3_bind_text64(statement, position, text->data(), text->size(), SQLITE_STATIC,
                                 SQLITE_UTF8);
  } else if (const auto* huge = std::get_if<std::uint64_t>(&cell)) {
    const std::string digits = fmt::format("{:>20}", *huge);  // See values/huge_integers.cpp.
    status =
        sqlite3_bind_blob64(statement, position, digits.data(), digits.size(), SQLITE_TRANSIENT);
  } else {
    status = sqlite3_bind_null(statement, position);
  }
  if (status != SQLITE_OK) throw_sqlite_failure(sqlite3_db_handle(statement));
}

class SqliteCursor : public Cursor {
 public:
  SqliteCursor(SqliteStatement statement, const std::vector<Column>& columns)
      : statement_(std::move(statement)), columns_(columns) {}

  bool fetch(Row& row) override {
    if (!step(statement_.get())) return false;
    for (std::size_t i = 0; i < row.size(); ++i) read(static_cast<int>(i), row[i]);
    return true;
  }

 private:
  void read(int position, Value& cell) {
    sqlite3_value* value = sqlite3_column_value(statement_.get(), position);
    switch (sqlite3_value_type(value)) {
      case SQLITE_NULL: cell = {}; break;
      case SQLITE_INTEGER: cell = std::int64_t{sqlite3_value_int64(value)}; break;
      case SQLITE_FLOAT: cell = sqlite3_value_double(value); break;
      case SQLITE_TEXT: assign_text(cell, bytes(value, sqlite3_value_text(value))); break;
      default:
        const std::string_view blob = bytes(value, sqlite3_value_blob(value));
        const bool is_integer = may_be_huge(columns_[static_cast<std::size_t>(position)].type);
        cell = is_integer ? parse_decimal(trim(blob)) : spell_bytes(blob);
    }
  }

  static std::string_view bytes(sqlite3_value* value, const void* data) {
    return {static_cast<const char*>(data), static_cast<std::size_t>(sqlite3_value_bytes(value))};
  }

  SqliteStatement statement_;
  const std::vector<Column>& columns_;
};

/// Integers from 2^63 up are held as blobs, which would sort after doubles that are greater.
class HugeOrderCheck {
 public:
  explicit HugeOrderCheck(const Table& table) : table_(table), seen_(table.columns.size()) {}

  void add(const Row& row) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (table_.columns[i].type != Type::Decimal || !(nearest_double(row[i]) >= 0x1p63) ||
          std::holds_alternative<std::int64_t>(row[i]))
        continue;
      if (seen_[i] != 0 && seen_[i] != row[i].index()) {
        throw Error("overflow"_code,
                    fmt::format("column {} has both unsigned 64-bit integers and greater numbers, "
                                "which SQLite cannot put in order",
                                table_.columns[i].name),
                    "CAST the column to DOUBLE PRECISION");
      }
      seen_[i] = row[i].index();
    }
  }

 private:
  const Table& table_;
  std::vector<std::size_t> seen_;  ///< Which kind of Value each column's great numbers have been.
};

class Sqlite final : public Database {
 public:
  explicit Sqlite(SqliteConnection connection) : connection_(std::move(connection)) {
    // A misspelt "name" must be an error, not a string.
    sqlite3_db_config(connection_.get(), SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
    sqlite3_db_config(connection_.get(), SQLITE_DBCONFIG_DQS_DDL, 0, nullptr);
    sqlite3_busy_timeout(connection_.get(), 5000);
    add_sqlite_functions(connection_.get());
    // Temporary tables stay in memory up to 256 MB, then spill to a file.
    run("PRAGMA temp_store = FILE; PRAGMA temp.page_size = 4096; PRAGMA temp.cache_size = -262144;"
        "PRAGMA temp.journal_mode = OFF; PRAGMA main.cache_size = -65536;"
        "PRAGMA threads = 2; PRAGMA analysis_limit = 1000");
  }

  std::string dialect() const override { return "sqlite"; }

 private:
  Catalog read_catalog() override { return read_sqlite_catalog(*this, connection_.get()); }
  void infer_types(Table& table) override { infer_sqlite_types(*this, table); }

  void run(const std::string& statement) override {
    const char* rest = statement.c_str();
    while (const SqliteStatement next = prepare(connection_.get(), rest, &rest)) {
      while (step(next.get())) {
      }
    }
  }

  std::unique_ptr<Cursor> open(const std::string& statement,
                               const std::vector<Column>& columns) override {
    return std::make_unique<SqliteCursor>(prepare(connection_.get(), statement.c_str()), columns);
  }

  std::string column_type(Type type) const override {
    if (is_integer(type)) return "INTEGER";
    if (is_floating(type)) return "REAL";
    if (type == Type::Decimal) return "NUMERIC";
    return type == Type::Unknown || type == Type::Number ? "BLOB" : "TEXT";  // BLOB takes anything.
  }

  SqliteStatement prepare_insert(const Table& table, std::size_t rows) {
    const std::string marks =
        "(" + join(std::vector<std::string>(table.columns.size(), "?"), ",") + ")";
    return prepare(connection_.get(),
                   fmt::format("INSERT INTO temp.{} VALUES {}", quote(table.name),
                               join(std::vector(rows, marks), ","))
                       .c_str());
  }

  /// Starting a statement costs as much as adding a narrow row, so each statement adds several.
  void insert(const Table& table, RowReader& rows) override {
    std::vector<Row> batch(std::max<std::size_t>(1, 128 / table.columns.size()));
    SqliteStatement statement = prepare_insert(table, batch.size());
    HugeOrderCheck order(table);
    run("BEGIN");
    try {
      for (bool more = true; more; sqlite3_reset(statement.get())) {
        std::size_t count = 0;
        while (count < batch.size() && (more = rows.next(batch[count]))) ++count;
        if (count == 0) break;
        if (!more) statement = prepare_insert(table, count);
        int position = 0;
        for (const Row& row : std::span(batch).first(count)) {
          order.add(row);
          for (const Value& cell : row) bind_cell(statement.get(), ++position, cell);
        }
        step(statement.get());
      }
    } catch (...) {
      sqlite3_exec(connection_.get(), "COMMIT", nullptr, nullptr, nullptr);
      throw;
    }
    run("COMMIT");
  }

  std::string analyse_statement(const Table& table) const override {
    return "ANALYZE temp." + quote(table.name);
  }

  void interrupt() override { sqlite3_interrupt(connection_.get()); }

  SqliteConnection connection_;
};

}  // namespace

std::unique_ptr<Engine> open_sqlite(const std::string& path) {
  // Counting memory takes a global lock for each allocation.
  [[maybe_unused]] static const int configured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);

  const int access =
      path.empty() ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE : SQLITE_OPEN_READONLY;
  sqlite3* opened = nullptr;
  int status = sqlite3_open_v2(path.c_str(), &opened, access | SQLITE_OPEN_NOMUTEX, nullptr);
  SqliteConnection connection(opened, sqlite3_close_v2);
  if (status == SQLITE_CANTOPEN) {
    throw_connection_failure("sqlite:" + path, std::strerror(sqlite3_system_errno(opened)));
  }
  if (status == SQLITE_OK) {
    status = sqlite3_exec(opened, "PRAGMA schema_version", nullptr, nullptr, nullptr);
  }
  if (status != SQLITE_OK && status != SQLITE_BUSY) {
    throw_connection_failure("sqlite:" + path, sqlite3_errmsg(opened));
  }
  return std::make_unique<Sqlite>(std::move(connection));
}

}  // namespace adql
