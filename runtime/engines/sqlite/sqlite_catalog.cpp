#include <fmt/core.h>
#include <sqlite3.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "dialects/sky_index.h"
#include "runtime/engines/sqlite/sqlite.h"

namespace adql {
namespace {

std::string sqlite_name(std::string_view name) {
  return '"' + replace_all(name, "\"", "\"\"") + '"';
}

/// Follows SQLite's own rules of affinity, which look for these words in this order.
Column sqlite_column(const std::string& declared) {
  const std::string type = replace_all(to_upper(declared), " ", "");
  const auto has = [&](const char* word) { return type.find(word) != std::string::npos; };
  if (has("POINT") || has("INTERVAL")) return stored_as(Type::Text, true);
  if (type == "HUGEINT") return stored_as(Type::HugeInt);
  if (type == "SINGLEREAL") return stored_as(Type::Real);  // As we declare it, like HUGEINT.
  if (has("INT")) return stored_as(Type::BigInt);
  if (has("CHAR") || has("CLOB") || has("TEXT")) return stored_as(Type::Text);
  if (has("BLOB")) return stored_as(Type::Opaque);
  if (has("REAL") || has("FLOA") || has("DOUB")) return stored_as(Type::Double);
  if (has("BOOL")) return stored_as(Type::Boolean);
  if (has("DATE") || has("TIMESTAMP")) return stored_as(Type::Timestamp, true);
  if (has("NUM") || has("DEC")) {
    if (!has("(")) return stored_as(Type::Decimal);
    const bool is_whole = has(",0)") || !has(",");
    return stored_as(is_whole ? Type::BigInt : Type::Double, true);
  }
  return type.empty() || type == "ANY" ? stored_as(Type::Unknown) : stored_as(Type::Text, true);
}

/// SQLite does not give the collation of a view's column, so that counts as case-insensitive.
bool compares_exactly(sqlite3* connection, const Table& table, const Column& column) {
  const char* collation = nullptr;
  return sqlite3_table_column_metadata(connection, "main", table.name.c_str(), column.name.c_str(),
                                       nullptr, &collation, nullptr, nullptr,
                                       nullptr) == SQLITE_OK &&
         equal_ignoring_case(collation, "BINARY");
}

/// Text sorts above every number, so the index that starts with this column finds it at once.
bool holds_text(Database& database, const Table& table, const Column& column) {
  const std::string query = fmt::format("SELECT 1 FROM main.{} WHERE {} >= '' LIMIT 1",
                                        sqlite_name(table.name), sqlite_name(column.name));
  return !database.select(query, 1).empty();
}

void read_sqlite_columns(Database& database, sqlite3* connection, Table& table) {
  Index key{.unique = true, .primary = true};
  const std::string name = quoted_text(table.name);
  const std::string columns = "pragma_table_xinfo(" + name + ")";
  for (const Row& row :
       database.select("SELECT name FROM " + columns + " WHERE pk ORDER BY pk", 1)) {
    key.columns.push_back(text_in(row[0]));
  }
  // SQLite lets a primary key hold NULL, unless it is the row's number, which has no index.
  const bool is_row_number =
      database.select("SELECT 1 FROM pragma_index_list(" + name + ") WHERE origin = 'pk'", 1)
          .empty();

  for (const Row& row : database.select(
           "SELECT name, type, \"notnull\" FROM " + columns + " WHERE hidden <> 1", 3)) {
    Column column = sqlite_column(text_in(row[1]));
    column.name = text_in(row[0]);
    column.needs_conversion |=
        column.type == Type::Text && !compares_exactly(connection, table, column);
    const bool is_key = std::ranges::count(key.columns, column.name) > 0;
    column.nullable = integer_in(row[2]) == 0 && !(is_key && is_row_number);
    // NOT NULL does not keep out blank text, which we read as NULL.
    if (is_key && column.name == key.columns[0] && is_numeric(column.type)) {
      column.nullable = column.nullable || holds_text(database, table, column);
    }
    if (is_key) key.primary &= !column.nullable;
    if (key.columns.empty() || column.name != key.columns[0]) {
      column.nullable |= column.type != Type::Text && column.type != Type::Opaque;
    }
    table.columns.push_back(std::move(column));
  }
  if (!key.columns.empty()) table.indexes.push_back(std::move(key));
}

void read_sqlite_indexes(Database& database, Table& table) {
  const std::string indexes = fmt::format(
      "SELECT l.name, l.\"unique\", s.sql FROM pragma_index_list({}) l "
      "JOIN sqlite_master s ON s.name = l.name WHERE NOT l.partial AND l.origin <> 'pk' ORDER BY 1",
      quoted_text(table.name));
  for (const Row& row : database.select(indexes, 3)) {
    if (auto sky = recognise_sky_index(table, text_in(row[2]))) table.sky_indexes.push_back(*sky);
    Index index{.unique = integer_in(row[1]) != 0};
    const std::string keys = "SELECT name FROM pragma_index_info(" + quoted_text(text_in(row[0]));
    for (const Row& key : database.select(keys + ") ORDER BY seqno", 1)) {
      index.columns.push_back(text_in(key[0]));
    }
    if (std::ranges::count(index.columns, "") == 0) table.indexes.push_back(std::move(index));
  }
}

/// From ANALYZE if that has been run, else by counting, if that is quick.
std::optional<std::int64_t> estimate_sqlite_rows(Database& database, const Table& table) {
  if (!database.select("SELECT 1 FROM sqlite_master WHERE name = 'sqlite_stat1'", 1).empty()) {
    const Value rows =
        database.select("SELECT max(CAST(stat AS INTEGER)) FROM main.sqlite_stat1 WHERE tbl = " +
                            quoted_text(table.name),
                        1)[0][0];
    if (!is_null(rows)) return integer_in(rows);
  }
  constexpr std::int64_t most = 200'000;
  const std::string count = fmt::format("SELECT count(*) FROM (SELECT 1 FROM main.{} LIMIT {})",
                                        sqlite_name(table.name), most);
  const std::int64_t rows = integer_in(database.select(count, 1)[0][0]);
  return rows < most ? std::optional(rows) : std::nullopt;
}

/// A view whose table has gone, or a virtual table whose module is missing, spoils no other.
bool is_readable(sqlite3* connection, const std::string& table) {
  const std::string sql = "SELECT * FROM main." + sqlite_name(table);
  sqlite3_stmt* statement = nullptr;
  const int status = sqlite3_prepare_v2(connection, sql.c_str(), -1, &statement, nullptr);
  sqlite3_finalize(statement);
  return status != SQLITE_ERROR;
}

}  // namespace

void infer_sqlite_types(Database& database, Table& table) {
  for (Column& column : table.columns) {
    if (column.type != Type::Unknown) continue;
    const std::string are_numbers = fmt::format(
        "SELECT min(typeof(v) IN ('integer', 'real')) FROM (SELECT {0} AS v FROM main.{1} "
        "WHERE upper(trim({0})) NOT IN ('', 'NAN', 'NULL') LIMIT 1000)",
        sqlite_name(column.name), sqlite_name(table.name));
    try {
      if (database.select(are_numbers, 1)[0][0] == Value(std::int64_t{1}))
        column.type = Type::Number;
    } catch (const Error&) {
      return;  // A view that fails spoils no other table, and fails again if it is read.
    }
  }
}

Catalog read_sqlite_catalog(Database& database, sqlite3* connection) {
  Catalog catalog;
  for (const Row& row :
       database.select("SELECT name, type FROM sqlite_master WHERE type IN ('table', 'view') "
                       "AND name NOT GLOB 'sqlite_*' ORDER BY name",
                       2)) {
    Table table{.name = text_in(row[0]), .in_default_schema = true};
    if (!is_readable(connection, table.name)) continue;
    read_sqlite_columns(database, connection, table);
    if (text_in(row[1]) == "table") {
      read_sqlite_indexes(database, table);
      table.row_count = estimate_sqlite_rows(database, table);
    }
    catalog.tables.push_back(std::make_shared<const Table>(std::move(table)));
  }
  return catalog;
}

}  // namespace adql
