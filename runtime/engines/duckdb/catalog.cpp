#include <map>

#include "runtime/duck/database.h"
#include "runtime/duck/types.h"
#include "runtime/engines/database.h"
#include "runtime/engines/duckdb/driver.h"
#include "schema/match_metadata.h"

namespace adql {

Catalog read_duckdb_catalog(duck::Connection& connection) {
  // Only a definition's text shows a collation, and a view takes on that of its tables.
  const bool has_collations = !connection
                                   .select(
                                       "SELECT 1 FROM (SELECT sql FROM duckdb_tables() UNION ALL "
                                       "SELECT sql FROM duckdb_views() "
                                       "WHERE NOT internal) WHERE sql LIKE '%COLLATE%'")
                                   .empty();
  std::map<std::pair<std::string, std::string>, Table> tables;
  for (const Row& row : connection.select(
           "SELECT schema_name, table_name, column_name, data_type, is_nullable, c.comment, "
           "estimated_size, t.comment FROM duckdb_columns() c "
           "LEFT JOIN duckdb_tables() t USING (database_name, schema_name, table_name) "
           "WHERE database_name = current_database() AND NOT c.internal ORDER BY column_index")) {
    Table& table = tables[{text_in(row[0]), text_in(row[1])}];
    table.schema = text_in(row[0]);
    table.name = text_in(row[1]);
    table.in_default_schema = table.schema == "main";
    table.description = text_in(row[7]);
    if (!is_null(row[6])) table.row_count = integer_in(row[6]);
    Column& column = table.columns.emplace_back(duck::column_of_type(text_in(row[3])));
    column.name = text_in(row[2]);
    column.needs_conversion |= has_collations && column.type == Type::Text;
    column.nullable = integer_in(row[4]) != 0;
    column.description = text_in(row[5]);
  }
  Catalog catalog{.complete = true};
  for (auto& [name, table] : tables) {
    discover_match_metadata(table);
    catalog.tables.push_back(std::make_shared<const Table>(std::move(table)));
  }
  return catalog;
}

}  // namespace adql
