#include "runtime/engines/database.h"

#include <fmt/core.h>

#include <optional>
#include <utility>

#include "base/text.h"
#include "plan/passwords.h"
#include "runtime/engines/cells.h"
#include "runtime/engines/watchdog.h"
#include "runtime/io/pacer.h"
#include "schema/loaded_names.h"
#include "schema/match_metadata.h"

namespace adql {
namespace {

class CancellableRows : public RowReader {
 public:
  CancellableRows(RowReader& rows, const Cancellation& cancellation)
      : rows_(rows), pacer_(cancellation) {}
  const Table& table() const override { return rows_.table(); }
  bool next(Row& row) override {
    pacer_.tick();
    return rows_.next(row);
  }

 private:
  RowReader& rows_;
  Pacer pacer_;
};

}  // namespace

class Database::Reader : public RowReader {
 public:
  Reader(Database& database, const std::string& statement, const std::vector<Column>& columns,
         const Cancellation& cancellation)
      : table_{.columns = columns}, cancellation_(&cancellation), pacer_(cancellation) {
    cancellation.check();
    watchdog_.emplace(
        cancellation_, [&database] { database.interrupt(); }, [&database] { database.sever(); });
    cursor_ = blaming_cancellation(cancellation,
                                   [&] { return database.open(statement, table_.columns); });
  }

  ~Reader() override {
    cancellation_.cancel();
    close();
  }

  const Table& table() const override { return table_; }

  bool next(Row& row) override {
    if (!cursor_) return false;
    pacer_.tick();
    row.resize(table_.columns.size());
    if (!blaming_cancellation(cancellation_, [&] { return cursor_->fetch(row); })) {
      close();
      cancellation_.check();  // MySQL can end an interrupted statement with no error.
      return false;
    }
    for (std::size_t i = 0; i < row.size(); ++i) conform(row[i], table_.columns[i]);
    return true;
  }

 private:
  void close() {
    cursor_.reset();
    watchdog_.reset();
  }

  Table table_;
  Cancellation cancellation_;
  Pacer pacer_;
  std::optional<Watchdog> watchdog_;
  std::unique_ptr<Cursor> cursor_;
};

template <typename Work>
auto Database::cancellably(const Cancellation& cancellation, const Work& work) {
  cancellation.check();
  const Watchdog watchdog(
      cancellation, [this] { interrupt(); }, [this] { sever(); });
  return blaming_cancellation(cancellation, work);
}

Catalog Database::catalog_for(const std::string& query, const Cancellation& cancellation) {
  Catalog catalog = cancellably(cancellation, [&] { return read_catalog(); });
  catalog.complete = true;
  const std::string words = to_lower(query);
  for (auto& table : catalog.tables) {
    Table described = *table;
    if (query.empty() || words.find(to_lower(table->name)) != std::string::npos) {
      cancellably(cancellation, [&] { infer_types(described); });
    }
    discover_match_metadata(described);
    table = std::make_shared<const Table>(std::move(described));
  }
  return catalog;
}

void Database::load(const Table& given, RowReader& rows, const Cancellation& cancellation) {
  const Table table = as_loaded(given);
  std::vector<std::string> definitions;
  definitions.reserve(table.columns.size());
  for (const Column& column : table.columns) {
    definitions.push_back(quote(column.name) + " " + column_type(column.type));
  }
  cancellably(cancellation, [&] {
    // Where the name marks a table as temporary, the statement does not.
    const bool is_marked = !find_dialect(dialect()).temporary_prefix.empty();
    run(fmt::format("CREATE {}TABLE {} ({})", is_marked ? "" : "TEMPORARY ", temporary_name(table),
                    join(definitions, ", ")));
    CancellableRows cancellable(rows, cancellation);
    insert(table, cancellable);
    const auto run_if_any = [&](const std::string& statement) {
      if (!statement.empty()) run(statement);
    };
    for (std::size_t i = 0; i < table.indexes.size(); ++i) run_if_any(index_statement(table, i));
    run_if_any(analyse_statement(table));
  });
}

void Database::unload(const Table& table) noexcept {
  clean_up(*this, fmt::format(fmt::runtime(find_dialect(dialect()).drop_temporary),
                              temporary_name(table)));
}

void Database::execute(const std::string& statement, const Cancellation& cancellation) {
  cancellably(cancellation, [&] { run(statement); });
}

std::unique_ptr<RowReader> Database::query(const std::string& statement,
                                           const std::vector<Column>& columns,
                                           const Cancellation& cancellation) {
  return std::make_unique<Reader>(*this, statement, columns, cancellation);
}

std::vector<Row> Database::select(const std::string& statement, std::size_t width) {
  const std::vector<Column> columns(width);
  const auto cursor = open(statement, columns);
  std::vector<Row> rows;
  for (Row row(width); cursor->fetch(row);) rows.push_back(row);
  return rows;
}

std::string Database::quote(std::string_view name) const {
  return '"' + replace_all(name, "\"", "\"\"") + '"';
}

std::string Database::temporary_name(const Table& table) const {
  return find_dialect(dialect()).temporary_name(table.name);
}

std::string Database::index_statement(const Table& table, std::size_t index) const {
  std::vector<std::string> keys;
  for (const std::string& column : table.indexes[index].columns) keys.push_back(quote(column));
  return fmt::format("CREATE INDEX {} ON {} ({})",
                     quote(fmt::format("key{}_{}", index, table.name)), temporary_name(table),
                     join(keys, ", "));
}

void throw_engine_failure(std::string_view engine, std::string_view sqlstate,
                          std::string_view message) {
  std::string text = fmt::format("{}: {}", engine, trim(message));
  // Our SQL raises its own errors by casting their text to an integer, and engines quote that text.
  const bool raised = message.find("\"overflow: ") != std::string_view::npos ||
                      message.find("'overflow: ") != std::string_view::npos;
  if (raised || sqlstate == "22003" || sqlstate == "22001") throw Error("overflow"_code, text);
  if (sqlstate == "21000") {
    throw Error("subquery-rows"_code, "a subquery that is used as a value gave more than one row",
                "add TOP 1 with an ORDER BY, or use IN");
  }
  if (sqlstate.starts_with("22")) throw Error("bad-stored-value"_code, text);
  throw EngineError("engine-failed"_code, text);
}

void throw_connection_failure(std::string_view url, std::string_view message) {
  throw EngineError("cannot-connect"_code,
                    fmt::format("cannot open {}: {}", without_password(url),
                                trim(message.substr(0, message.find('\n')))));
}

void clean_up(Engine& engine, const std::string& statement) noexcept {
  try {
    engine.execute(statement, Cancellation(nullptr, std::chrono::seconds(10)));
  } catch (const Error&) {
    // What is left is temporary, so it goes when the session ends.
  }
}

std::string text_in(const Value& cell) {
  const auto* text = std::get_if<std::string>(&cell);
  return text ? *text : "";
}

std::int64_t integer_in(const Value& cell) {
  const auto* integer = std::get_if<std::int64_t>(&cell);
  return integer ? *integer : 0;
}

Column stored_as(Type type, bool needs_conversion) {
  Column column{.type = type, .needs_conversion = needs_conversion};
  if (type == Type::Opaque) {
    column.array_type = "unsignedByte";
    column.array_size = "*";
  }
  return column;
}

}  // namespace adql
