#include "runtime/executor/writable_database.h"

#include <fmt/core.h>

#include "base/text.h"
#include "plan/endpoint.h"
#include "runtime/engines/sqlite/sqlite.h"

namespace adql {
namespace {

const char* declared_sqlite_type(Type type) {
  if (type == Type::Timestamp) return "TIMESTAMP";
  if (type == Type::HugeInt) return "HUGEINT";
  if (type == Type::Real) return "SINGLE REAL";
  if (type == Type::Decimal) return "NUMERIC";
  if (is_integer(type) || type == Type::Boolean) return "INTEGER";
  if (is_floating(type)) return "REAL";
  return type == Type::Unknown || type == Type::Number ? "" : "TEXT";
}

}  // namespace

bool can_store_tables(const std::string& url) {
  const Endpoint place(url);
  return place.is_database() && !place.is_connection_string() &&
         !find_dialect(place.dialect).storage.column_names.empty();
}

WritableDatabase::WritableDatabase(const std::string& url, const Executor& executor,
                                   const Cancellation& cancellation)
    : cancellation_(cancellation),
      is_file_(Endpoint(url).kind == Endpoint::Kind::DatabaseFile),
      to_attach_(is_file_ ? std::optional(Endpoint(url).address) : std::nullopt),
      engine_(to_attach_ ? open_sqlite("") : executor.connect(url, cancellation)),
      dialect_(find_dialect(engine_->dialect())) {}

Engine& WritableDatabase::attached() {
  if (to_attach_) {
    engine_->execute(fmt::format("ATTACH {} AS target", dialect_.text_literal(*to_attach_)),
                     cancellation_);
    to_attach_.reset();
  }
  return *engine_;
}

std::string WritableDatabase::name_of(const std::string& table) const {
  return (is_file() ? "target." : "") + dialect_.quote(table);
}

std::string WritableDatabase::name_of(const Table& table) const {
  if (table.schema.empty() || (is_file() && table.schema == "main")) return name_of(table.name);
  if (!is_file()) return dialect_.quote(table.schema) + "." + dialect_.quote(table.name);
  throw Error("bad-table-name"_code, fmt::format("a SQLite file has no schema {}", table.schema),
              "leave the schema out, or put a name that has a dot in double quotes");
}

std::string WritableDatabase::create_sqlite_table(const std::string& table,
                                                  const std::vector<Column>& columns) const {
  return fmt::format("CREATE TABLE {} ({})", name_of(table), declare_columns(columns));
}

std::string WritableDatabase::declare_columns(const std::vector<Column>& columns) const {
  std::vector<std::string> definitions;
  definitions.reserve(columns.size());
  for (const Column& column : columns) {
    definitions.push_back(dialect_.quote(column.name) + " " + declared_sqlite_type(column.type));
  }
  return join(definitions, ", ");
}

std::vector<std::string> WritableDatabase::column_names(const std::string& table) {
  const std::string query =
      fmt::format(fmt::runtime(dialect_.storage.column_names), dialect_.text_literal(table),
                  dialect_.text_literal(name_of(table)));
  std::vector<std::string> names;
  for (const Row& row : select(query, {{"name", Type::Text}})) names.push_back(text_in(row[0]));
  return names;
}

void WritableDatabase::load(const Table& table, RowReader& rows) {
  engine_->load(table, rows, cancellation_);
}

void WritableDatabase::unload(const Table& table) noexcept {
  engine_->unload(table);
}

void WritableDatabase::execute(const std::string& statement) {
  attached().execute(statement, cancellation_);
}

void WritableDatabase::transact(const std::vector<std::string>& statements) {
  if (statements.size() == 1) return execute(statements[0]);
  execute("BEGIN");
  try {
    for (const std::string& statement : statements) execute(statement);
    execute("COMMIT");
  } catch (const Error&) {
    clean_up(*engine_, "ROLLBACK");
    throw;
  }
}

std::vector<Row> WritableDatabase::select(const std::string& query,
                                          const std::vector<Column>& columns) {
  return all_rows(*attached().query(query, columns, cancellation_));
}

void WritableDatabase::compact() {
  if (is_file()) execute("VACUUM target");
}

}  // namespace adql
