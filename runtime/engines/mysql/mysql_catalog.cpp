#include <algorithm>
#include <map>
#include <utility>

#include "dialects/sky_index.h"
#include "plan/join_store.h"
#include "runtime/engines/mysql/mysql.h"

namespace adql {
namespace {

using QualifiedName = std::pair<std::string, std::string>;

struct MysqlTable {
  Table table;
  std::map<std::string, std::string> generated;  ///< The SQL of each generated column.
};

QualifiedName qualified_name(const Row& row) {
  return {text_in(row[0]), text_in(row[1])};
}

/// The rows of one of information_schema's tables: the schema, the table, then `fields`.
std::vector<Row> select_information(Database& database, const std::string& source,
                                    const std::vector<std::string>& fields,
                                    const std::string& order) {
  std::string sql = "SELECT table_schema, table_name";
  for (const std::string& field : fields) sql += ", " + field;
  // Naming the database spares the server from opening every table that it has.
  const bool has_database = !is_null(database.select("SELECT DATABASE()", 1)[0][0]);
  sql += " FROM information_schema." + source + " WHERE table_schema ";
  sql += has_database ? "= DATABASE()"
                      : "NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys')";
  return database.select(sql + " ORDER BY " + order, fields.size() + 2);
}

Column mysql_column(const std::string& type, const std::string& declared, std::int64_t scale,
                    const std::string& charset) {
  // Arithmetic on an unsigned column is unsigned too, so 1 - 2 would fail.
  const bool is_unsigned = declared.find("unsigned") != std::string::npos;
  if (declared == "tinyint(1)") return stored_as(Type::Boolean);
  if (declared == "bit(1)") return stored_as(Type::Boolean, true);
  if (type == "tinyint") return stored_as(Type::SmallInt, is_unsigned);
  if (type == "smallint")
    return stored_as(is_unsigned ? Type::Integer : Type::SmallInt, is_unsigned);
  if (type == "mediumint") return stored_as(Type::Integer, is_unsigned);
  if (type == "int") return stored_as(is_unsigned ? Type::BigInt : Type::Integer, is_unsigned);
  if (type == "bigint") return stored_as(is_unsigned ? Type::HugeInt : Type::BigInt);
  if (type == "bit") return stored_as(declared == "bit(64)" ? Type::HugeInt : Type::BigInt, true);
  if (type == "year") return stored_as(Type::SmallInt, true);
  // DOUBLE(10, 3) rounds whatever is computed from it.
  const bool has_scale = declared.find('(') != std::string::npos;
  if (type == "float") return stored_as(Type::Real, has_scale);
  if (type == "double") return stored_as(Type::Double, has_scale);
  if (type == "decimal" && scale == 0 && std::stoi(declared.substr(declared.find('(') + 1)) > 18) {
    return stored_as(Type::HugeInt);
  }
  if (type == "decimal") return stored_as(scale == 0 ? Type::BigInt : Type::Double, true);
  if (type == "datetime" || type == "timestamp") return stored_as(Type::Timestamp);
  if (type == "date") return stored_as(Type::Timestamp, true);
  if (type.ends_with("char") || type.ends_with("text")) {
    return stored_as(Type::Text, charset != "utf8mb4");
  }
  const bool is_bytes = type.ends_with("blob") || type.ends_with("binary") ||
                        type.starts_with("geom") || type.ends_with("point") ||
                        type.ends_with("polygon") || type.ends_with("linestring");
  return is_bytes ? stored_as(Type::Opaque) : stored_as(Type::Text, true);
}

void read_mysql_columns(Database& database, std::map<QualifiedName, MysqlTable>& tables) {
  for (const Row& row : select_information(
           database, "columns",
           {"column_name", "data_type", "column_type", "numeric_scale", "character_set_name",
            "is_nullable", "column_comment", "generation_expression"},
           "ordinal_position")) {
    const auto found = tables.find(qualified_name(row));
    if (found == tables.end()) continue;
    Column column =
        mysql_column(text_in(row[3]), text_in(row[4]), integer_in(row[5]), text_in(row[6]));
    column.name = text_in(row[2]);
    column.nullable = text_in(row[7]) == "YES";
    column.description = text_in(row[8]);
    found->second.generated[column.name] = text_in(row[9]);
    found->second.table.columns.push_back(std::move(column));
  }
}

void read_mysql_indexes(Database& database, std::map<QualifiedName, MysqlTable>& tables) {
  std::map<std::pair<QualifiedName, std::string>, Index> indexes;
  for (const Row& row : select_information(
           database, "statistics", {"index_name", "column_name", "non_unique", "index_type"},
           "seq_in_index")) {
    if (text_in(row[5]) == "FULLTEXT" || text_in(row[5]) == "SPATIAL") continue;
    Index& index = indexes[{qualified_name(row), text_in(row[2])}];
    index.columns.push_back(text_in(row[3]));
    index.unique = integer_in(row[4]) == 0;
    index.primary = text_in(row[2]) == "PRIMARY";
  }
  for (auto& [name, index] : indexes) {
    const auto found = tables.find(name.first);
    if (found == tables.end() || std::ranges::count(index.columns, "") > 0) continue;
    auto& [table, generated] = found->second;
    std::vector<IndexKey> keys;
    for (const std::string& column : index.columns) keys.push_back({column, generated[column]});
    if (auto sky = recognise_sky_index(table, keys)) {
      table.sky_indexes.push_back(*sky);
    } else {
      table.indexes.push_back(std::move(index));
    }
  }
}

/// It is MariaDB, and this user may make temporary tables. Trying is the one sure way to tell.
bool has_quick_temporary_tables(Database& database) {
  if (text_in(database.select("SELECT VERSION()", 1)[0][0]).find("MariaDB") == std::string::npos)
    return false;
  try {
    database.execute("CREATE TEMPORARY TABLE adql_trial (n INTEGER) ENGINE=MyISAM", Cancellation());
  } catch (const Error&) {
    return false;
  }
  database.execute("DROP TEMPORARY TABLE adql_trial", Cancellation());
  return true;
}

}  // namespace

Catalog read_mysql_catalog(Database& database) {
  std::map<QualifiedName, MysqlTable> tables;
  for (const Row& row : select_information(
           database, "tables",
           {"table_rows", "table_comment", "table_type", "table_schema = DATABASE()"}, "1, 2")) {
    Table& table = tables[qualified_name(row)].table;
    table.schema = text_in(row[0]);
    table.name = text_in(row[1]);
    if (integer_in(row[2]) > 0) table.row_count = integer_in(row[2]);
    if (text_in(row[4]) != "VIEW") table.description = text_in(row[3]);
    table.in_default_schema = integer_in(row[5]) != 0;
  }
  read_mysql_columns(database, tables);
  read_mysql_indexes(database, tables);

  Catalog catalog;
  if (has_quick_temporary_tables(database)) catalog.extensions.emplace_back("MyISAM");
  for (auto& [name, entry] : tables) {
    Table& table = entry.table;
    for (const SkyIndex& index : table.sky_indexes) {
      std::erase_if(table.columns, [&](const Column& c) { return c.name == index.zone_column; });
    }
    if (table.columns.empty()) continue;
    catalog.tables.push_back(std::make_shared<const Table>(std::move(table)));
  }
  return catalog;
}

}  // namespace adql
