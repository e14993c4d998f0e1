#include <algorithm>
#include <map>
#include <utility>

#include "dialects/sky_index.h"
#include "runtime/engines/postgres/postgres.h"

namespace adql {
namespace {

using TablesByOid = std::map<std::int64_t, Table>;

// These queries give truth values as integers, since the ODBC driver would make text of them.

// Partitions come after the tables that they are part of.
constexpr const char* postgres_tables = R"(
SELECT c.oid::int8, n.nspname, c.relname, obj_description(c.oid, 'pg_class'),
       pg_table_is_visible(c.oid)::int,
       CASE WHEN c.reltuples > 0 THEN c.reltuples::int8 END,
       (c.relkind = 'r' AND c.relhassubclass)::int
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'v', 'm', 'f', 'p')
  AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
  AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')
ORDER BY CASE WHEN c.relispartition THEN (SELECT count(*) FROM pg_partition_ancestors(c.oid))
              ELSE 0 END, n.nspname, c.relname)";

// A domain counts as the type beneath it. 16384 is the first number that a user's table can have.
constexpr const char* postgres_columns = R"(
SELECT a.attrelid::int8, a.attname, coalesce(b.typname, t.typname),
       greatest(a.atttypmod, t.typtypmod), a.attnotnull::int, d.description,
       (NOT l.collisdeterministic)::int
FROM pg_attribute a
JOIN pg_type t ON t.oid = a.atttypid
LEFT JOIN pg_type b ON b.oid = t.typbasetype
LEFT JOIN pg_collation l ON l.oid = a.attcollation
LEFT JOIN pg_description d
  ON (d.objoid, d.classoid, d.objsubid) = (a.attrelid, 'pg_class'::regclass, a.attnum)
WHERE a.attrelid >= 16384 AND a.attnum > 0 AND NOT a.attisdropped
  AND has_column_privilege(a.attrelid, a.attnum, 'SELECT')
ORDER BY a.attrelid, a.attnum)";

// A row for each key of each index; an expression has no name.
constexpr const char* postgres_index_keys = R"(
SELECT i.indrelid::int8, k.place, a.attname, i.indisunique::int, i.indisprimary::int,
       pg_get_indexdef(i.indexrelid)
FROM pg_index i
CROSS JOIN generate_series(0, i.indnkeyatts - 1) AS k(place)
LEFT JOIN pg_attribute a ON (a.attrelid, a.attnum) = (i.indrelid, i.indkey[k.place])
WHERE i.indrelid >= 16384 AND i.indisvalid AND i.indpred IS NULL
ORDER BY i.indexrelid, k.place)";

// Gives C.utf8 if LOWER and UPPER need it: the database has that collation, and its default one
// does not map each letter to exactly one letter.
constexpr const char* postgres_case_collation = R"(
SELECT collname FROM pg_collation
WHERE collname = 'C.utf8' AND CASE WHEN getdatabaseencoding() = 'UTF8'
  THEN upper(chr(223) || chr(233) || 'i')
    <> chr(223) || chr(201) || 'I' END)";

Column postgres_column(const std::string& type, std::int64_t modifier) {
  static const std::map<std::string, Type> as_they_are{
      {"bool", Type::Boolean},       {"int2", Type::SmallInt},  {"int4", Type::Integer},
      {"int8", Type::BigInt},        {"float4", Type::Real},    {"float8", Type::Double},
      {"text", Type::Text},          {"varchar", Type::Text},   {"bytea", Type::Opaque},
      {"spoint", Type::Point},       {"scircle", Type::Circle}, {"spoly", Type::Polygon},
      {"timestamp", Type::Timestamp}};
  static const std::map<std::string, std::string> arrays{
      {"_int2", "short"},   {"_int4", "int"},      {"_int8", "long"},
      {"_float4", "float"}, {"_float8", "double"}, {"_numeric", "double"}};

  if (as_they_are.contains(type)) return stored_as(as_they_are.at(type));
  if (arrays.contains(type)) {
    return {.type = Type::Opaque, .array_type = arrays.at(type), .array_size = "*"};
  }
  if (type == "date" || type == "timestamptz") return stored_as(Type::Timestamp, true);
  if (type == "oid") return stored_as(Type::BigInt, true);
  if (type == "numeric") {
    const bool is_whole = modifier >= 4 && ((modifier - 4) & 0xffff) == 0;  // NUMERIC(p, 0)
    const std::int64_t digits = (modifier - 4) >> 16;
    if (modifier < 4) return stored_as(Type::Decimal);
    if (is_whole && digits > 18) return stored_as(Type::HugeInt);
    return stored_as(is_whole ? Type::BigInt : Type::Double, true);
  }
  return stored_as(Type::Text, true);
}

void read_postgres_columns(Database& database, TablesByOid& tables) {
  for (const Row& row : database.select(postgres_columns, 7)) {
    const auto table = tables.find(integer_in(row[0]));
    if (table == tables.end()) continue;
    Column column = postgres_column(text_in(row[2]), integer_in(row[3]));
    column.name = text_in(row[1]);
    column.nullable = integer_in(row[4]) == 0;
    column.description = text_in(row[5]);
    column.needs_conversion |= integer_in(row[6]) != 0;
    table->second.columns.push_back(std::move(column));
  }
}

void read_postgres_indexes(Database& database, TablesByOid& tables) {
  for (const Row& row : database.select(postgres_index_keys, 6)) {
    const auto found = tables.find(integer_in(row[0]));
    if (found == tables.end()) continue;
    Table& table = found->second;
    if (integer_in(row[1]) == 0) {
      table.indexes.push_back({{}, integer_in(row[3]) != 0, integer_in(row[4]) != 0});
      if (auto sky = recognise_sky_index(table, text_in(row[5]))) table.sky_indexes.push_back(*sky);
    }
    table.indexes.back().columns.push_back(text_in(row[2]));
  }
  for (auto& [oid, table] : tables) {
    std::erase_if(table.indexes,
                  [](const Index& index) { return std::ranges::count(index.columns, "") > 0; });
  }
}

}  // namespace

Catalog read_postgres_catalog(Database& database) {
  TablesByOid tables;
  const std::vector<Row> listed = database.select(postgres_tables, 7);
  for (const Row& row : listed) {
    Table& table = tables[integer_in(row[0])];
    table.schema = text_in(row[1]);
    table.name = text_in(row[2]);
    table.description = text_in(row[3]);
    table.in_default_schema = integer_in(row[4]) != 0;
    if (!is_null(row[5])) table.row_count = integer_in(row[5]);
  }
  read_postgres_columns(database, tables);
  read_postgres_indexes(database, tables);

  Catalog catalog;
  for (const Row& row : listed) {
    Table& table = tables[integer_in(row[0])];
    if (integer_in(row[6]) != 0) {  // Child tables' rows are read too, and may repeat a key.
      for (Index& index : table.indexes) index.unique = index.primary = false;
    }
    catalog.tables.push_back(std::make_shared<const Table>(std::move(table)));
  }
  for (const char* query :
       {"SELECT extname FROM pg_extension ORDER BY 1", postgres_case_collation}) {
    for (const Row& row : database.select(query, 1)) catalog.extensions.push_back(text_in(row[0]));
  }
  return catalog;
}

}  // namespace adql
