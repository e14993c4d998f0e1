#include "runtime/serve/backend/tap_schema.h"

#include <algorithm>
#include <map>

#include "adql/compiler/syntax/parse.h"
#include "adql/runtime/tables/tables.h"
#include "base/text.h"
#include "runtime/tables/common/cells.h"
#include "schema/lists.h"
#include "schema/tableset.h"

namespace adql::serve {
namespace {

/// Cells by column name. Those that are left out are NULL.
using Record = std::map<std::string, Value>;

std::shared_ptr<const Table> schema_table(const char* name, const char* description,
                                          std::string_view texts, std::string_view integers = {}) {
  Table table{
      .name = name, .description = description, .in_default_schema = true, .temporary = true};
  for (const auto word : split_words(texts))
    table.columns.push_back({std::string(word), Type::Text});
  for (const auto word : split_words(integers))
    table.columns.push_back({std::string(word), Type::Integer});
  return std::make_shared<const Table>(std::move(table));
}

/// TAP gives names as a query must spell them, so a reserved word has its quotes.
void quote_if_reserved(std::string& name) {
  if (name.find_first_of("\".") != std::string::npos) return;
  if (!parse("SELECT " + name + " FROM " + name, Mode::Strict).tree) name = '"' + name + '"';
}

/// The foreign keys that TAP asks of its own tables.
void add_schema_keys(XmlElement& table, const std::string& name) {
  struct Key {
    const char *table, *column, *target, *target_column;
  };
  for (const Key& key : {Key{"tables", "schema_name", "schemas", "schema_name"},
                         Key{"columns", "table_name", "tables", "table_name"},
                         Key{"keys", "from_table", "tables", "table_name"},
                         Key{"keys", "target_table", "tables", "table_name"},
                         Key{"key_columns", "key_id", "keys", "key_id"}}) {
    if (name != key.table) continue;
    XmlElement& element = table.add("foreignKey");
    element.add("targetTable", join({tap_schema_name, key.target}, "."));
    XmlElement& pair = element.add("fkColumn");
    pair.add("fromColumn", key.column);
    pair.add("targetColumn", key.target_column);
  }
}

void adapt_table(XmlElement& table, const std::string& archive) {
  if (archive == tap_schema_name) add_schema_keys(table, table.child_text("name"));
  std::string& name = table.children.front().text;
  quote_if_reserved(name);
  if (!archive.empty()) name = quote_if_irregular(archive) + "." + name;
  std::erase_if(table.children, [](const XmlElement& child) {
    return child.name == "nrows";
  });  // Older clients refuse it.
  for (XmlElement& column : table.children) {
    if (column.name != "column") continue;
    quote_if_reserved(column.children.front().text);
    if (archive == tap_schema_name) column.set("std", "true");
  }
}

Record column_record(const XmlElement& column, const std::string& table, std::int64_t index) {
  const XmlElement none;
  const XmlElement& type = column.child("dataType") != nullptr ? *column.child("dataType") : none;
  const auto flags = column.all("flag");
  const auto size = parse_integer(type.get("arraysize"));
  return {{"table_name", table},
          {"column_name", column.child_text("name")},
          {"datatype", type.text},
          {"arraysize", type.get("arraysize")},
          {"xtype", type.get("extendedType")},
          {"size", size ? Value(*size) : Value()},
          {"description", column.child_text("description")},
          {"unit", column.child_text("unit")},
          {"ucd", column.child_text("ucd")},
          {"utype", column.child_text("utype")},
          {"indexed", std::ranges::count(flags, "indexed", &XmlElement::text)},
          {"principal", std::int64_t{1}},
          {"std", std::int64_t{column.get("std") == "true"}},
          {"column_index", index}};
}

std::map<std::string, std::vector<Record>> records_of(const XmlElement& tableset) {
  std::map<std::string, std::vector<Record>> records;
  for (const XmlElement* schema : tableset.all("schema")) {
    const std::string schema_name = schema->child_text("name");
    records["schemas"].push_back(
        {{"schema_name", schema_name}, {"schema_index", std::ssize(records["schemas"])}});
    for (const XmlElement* table : schema->all("table")) {
      const std::string name = table->child_text("name");
      records["tables"].push_back({{"schema_name", schema_name},
                                   {"table_name", name},
                                   {"table_type", "table"},
                                   {"description", table->child_text("description")},
                                   {"table_index", std::ssize(records["tables"])}});
      std::int64_t index = 0;
      for (const XmlElement* column : table->all("column"))
        records["columns"].push_back(column_record(*column, name, ++index));
      for (const XmlElement* key : table->all("foreignKey")) {
        const XmlElement& pair = *key->child("fkColumn");
        const std::string id = join({name, pair.child_text("fromColumn")}, ".");
        records["keys"].push_back({{"key_id", id},
                                   {"from_table", name},
                                   {"target_table", key->child_text("targetTable")}});
        records["key_columns"].push_back({{"key_id", id},
                                          {"from_column", pair.child_text("fromColumn")},
                                          {"target_column", pair.child_text("targetColumn")}});
      }
    }
  }
  return records;
}

}  // namespace

Catalog tap_schema_catalog() {
  return {
      .tables = {schema_table("schemas", "The schemas of this service",
                              "schema_name utype description", "schema_index"),
                 schema_table("tables", "Its tables",
                              "schema_name table_name table_type utype description", "table_index"),
                 schema_table(
                     "columns", "Their columns",
                     "table_name column_name datatype arraysize xtype description utype unit ucd",
                     "size indexed principal std column_index"),
                 schema_table("keys", "Foreign keys",
                              "key_id from_table target_table description utype"),
                 schema_table("key_columns", "The columns of foreign keys",
                              "key_id from_column target_column")},
      .complete = true};
}

XmlElement portal_tableset(const Catalog& catalog) {
  std::map<std::string, Catalog> archives;
  for (const auto& table : catalog.tables) {
    if (table->archive.empty() && equal_ignoring_case(table->schema, tap_schema_name)) continue;
    Table shown = *table;
    for (Column& column : shown.columns) {
      if (column.type == Type::Unknown) column.type = Type::Text;
    }
    if (!shown.archive.empty() && shown.in_default_schema) shown.schema.clear();
    archives[table->archive].tables.push_back(std::make_shared<const Table>(std::move(shown)));
  }

  XmlElement root = tableset_to_xml({}, TablesetExtensions::Omit);
  root.children.clear();
  for (const auto& [archive, tables] : archives) {
    for (XmlElement& schema : tableset_to_xml(tables, TablesetExtensions::MatchAsFlags).children) {
      std::string& name = schema.children.front().text;
      if (!archive.empty()) name = name == "default" ? archive : join({archive, name}, ".");
      for (XmlElement& table : schema.children) {
        if (table.name == "table") adapt_table(table, archive);
      }
      root.children.push_back(std::move(schema));
    }
  }
  return root;
}

std::shared_ptr<DiskFile> write_tap_schema_table(const Table& table, const XmlElement& tableset) {
  auto file = DiskFile::temporary();
  const auto writer = create_table(file->sink(), table, TableFormat::VoTableBinary);
  auto records = records_of(tableset);
  for (Record& record : records[table.name]) {
    Row row;
    for (const Column& column : table.columns) {
      const Value& cell = record[column.name];
      row.push_back(cell == Value("") ? Value() : cell);
    }
    writer->write(row);
  }
  writer->finish();
  return file;
}

}  // namespace adql::serve
