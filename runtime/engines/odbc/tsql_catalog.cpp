#include "runtime/engines/odbc/tsql_catalog.h"

#include <algorithm>
#include <map>

#include "runtime/engines/database.h"
#include "runtime/engines/odbc/cursor.h"

namespace adql::odbc {
namespace {

/// The first `width` columns of what one of ODBC's catalogue functions gives.
std::vector<Row> listed_by(const NewStatement& new_statement, std::size_t width,
                           const std::function<SQLRETURN(SQLHANDLE)>& call) {
  const std::shared_ptr<Statement> statement = new_statement();
  statement->check(call(statement->get()));
  const std::unique_ptr<Cursor> cursor = cursor_of(statement, {}, false);
  std::vector<Row> rows;
  for (Row row(width); cursor->fetch(row);) rows.push_back(row);
  return rows;
}

Column tsql_column(std::int64_t type, const std::string& type_name, std::int64_t size,
                   std::int64_t scale) {
  const bool is_unsigned = type_name.starts_with("u");  // Sybase's uint, unsigned int and so on.
  switch (type) {
    case SQL_BIT: return stored_as(Type::Boolean);
    case SQL_TINYINT: return stored_as(Type::SmallInt, true);
    case SQL_SMALLINT: return stored_as(is_unsigned ? Type::Integer : Type::SmallInt, is_unsigned);
    case SQL_INTEGER: return stored_as(is_unsigned ? Type::BigInt : Type::Integer, is_unsigned);
    case SQL_BIGINT: return stored_as(is_unsigned ? Type::HugeInt : Type::BigInt);
    case SQL_REAL: return stored_as(Type::Real);
    case SQL_FLOAT:
    case SQL_DOUBLE: return stored_as(Type::Double);
    case SQL_DECIMAL:
    case SQL_NUMERIC:
      if (scale == 0 && size > 18) return stored_as(Type::HugeInt);
      return stored_as(scale == 0 ? Type::BigInt : Type::Double, true);
    case SQL_CHAR:
    case SQL_WCHAR: return {.type = Type::Text, .array_size = std::to_string(size)};
    case SQL_VARCHAR:
    case SQL_WVARCHAR: return stored_as(Type::Text);
    case SQL_BINARY:
    case SQL_VARBINARY:
    case SQL_LONGVARBINARY: return stored_as(Type::Opaque);
    default: return stored_as(Type::Text, !type_name.ends_with("varchar"));
  }
}

Column read_column(const Row& row) {
  const std::string type_name = text_in(row[5]);
  // An old protocol reports the newer types of time as text.
  const bool is_time =
      type_name == "date" || type_name.ends_with("datetime") || type_name == "datetime2";
  Column column =
      is_time ? stored_as(Type::Timestamp, true)
              : tsql_column(integer_in(row[4]), type_name, integer_in(row[6]), integer_in(row[8]));
  column.name = text_in(row[3]);
  column.nullable = integer_in(row[10]) != SQL_NO_NULLS;
  return column;
}

}  // namespace

Catalog list_tsql_tables(const NewStatement& new_statement, const std::string& default_schema) {
  WideText kinds = widened("'TABLE','VIEW'");
  Catalog catalog;
  for (const Row& row : listed_by(new_statement, 3, [&](SQLHANDLE handle) {
         return SQLTablesW(handle, nullptr, 0, nullptr, 0, nullptr, 0, kinds.data(), SQL_NTS);
       })) {
    Table table{.schema = text_in(row[1]), .name = text_in(row[2])};
    table.in_default_schema = table.schema == default_schema;
    if (table.schema != "sys" && table.schema != "INFORMATION_SCHEMA")
      catalog.tables.push_back(std::make_shared<const Table>(std::move(table)));
  }
  return catalog;
}

void describe_tsql_table(const NewStatement& new_statement, Table& table) {
  WideText schema = widened(table.schema);
  // The name is a pattern, in which an underscore finds other tables too, and a bracket none.
  std::string pattern = table.name;
  std::ranges::replace_if(
      pattern, [](char c) { return c == '[' || c == '\\'; }, '_');
  WideText name = widened(pattern);
  for (const Row& row : listed_by(new_statement, 11, [&](SQLHANDLE handle) {
         return SQLColumnsW(handle, nullptr, 0, schema.data(), SQL_NTS, name.data(), SQL_NTS,
                            nullptr, 0);
       })) {
    if (text_in(row[1]) == table.schema && text_in(row[2]) == table.name)
      table.columns.push_back(read_column(row));
  }

  name = widened(table.name);
  std::map<std::string, Index> indexes;
  for (const Row& row : listed_by(new_statement, 13, [&](SQLHANDLE handle) {
         return SQLStatisticsW(handle, nullptr, 0, schema.data(), SQL_NTS, name.data(), SQL_NTS,
                               SQL_INDEX_ALL, SQL_QUICK);
       })) {
    if (integer_in(row[6]) == SQL_TABLE_STAT) {
      if (integer_in(row[10]) > 0) table.row_count = integer_in(row[10]);
    } else if (is_null(row[12])) {  // An index with a filter holds only some of the rows.
      Index& index = indexes[text_in(row[5])];
      index.columns.push_back(text_in(row[8]));
      index.unique = integer_in(row[3]) == 0;
    }
  }
  for (auto& entry : indexes) table.indexes.push_back(std::move(entry.second));
}

}  // namespace adql::odbc
