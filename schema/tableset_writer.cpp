#include <algorithm>
#include <map>

#include "schema/indexes.h"
#include "schema/lists.h"
#include "schema/tableset.h"
#include "schema/tableset_extensions.h"
#include "schema/type_names.h"

namespace adql {
namespace {

XmlElement column_element(const Column& column, const Table& table) {
  XmlElement element{"column"};
  const bool is_quoted = column.published == Column::Published::Quoted;
  element.add("name", is_quoted ? in_double_quotes(column.name) : quote_if_irregular(column.name));
  if (!column.description.empty()) element.add("description", column.description);
  if (!column.unit.empty()) element.add("unit", column.unit);
  if (!column.ucd.empty()) element.add("ucd", column.ucd);
  if (!column.utype.empty()) element.add("utype", column.utype);
  if (column.type != Type::Unknown) {
    VotableType type = votable_type(column);
    if (column.type == Type::Text && !column.array_size.empty()) type.arraysize = column.array_size;
    element.add("dataType", type.datatype)
        .set("xsi:type", "vs:VOTableType")
        .set_if_any("arraysize", type.arraysize)
        .set_if_any("extendedType", type.xtype);
  }
  const auto is_key = [&](const Index& index) {
    return index.primary && std::ranges::count(index.columns, column.name) > 0;
  };
  if (leads_an_index(table, column.name)) element.add("flag", "indexed");
  if (std::ranges::any_of(table.indexes, is_key)) element.add("flag", "primary");
  return element;
}

std::string full_name(const Table& table) {
  const bool bare = table.schema.empty() || table.in_default_schema;
  const std::string name =
      (bare ? "" : quote_if_irregular(table.schema) + ".") + quote_if_irregular(table.name);
  // A table that has been renamed since it was read no longer goes by what was published.
  const auto letters = [](const std::string& text) { return "." + replace_all(text, "\"", ""); };
  return letters(table.published_name).ends_with(letters(name)) ? table.published_name : name;
}

XmlElement table_element(const Table& table, TablesetExtensions extensions) {
  XmlElement element{"table"};
  element.add("name", full_name(table));
  if (!table.description.empty()) element.add("description", table.description);
  if (table.row_count) element.add("nrows", std::to_string(*table.row_count));
  for (const Column& column : table.columns) {
    element.children.push_back(column_element(column, table));
  }
  if (extensions == TablesetExtensions::Keep) {
    write_extensions(table, *tableset_from_xml(element).tables.front(), element);
  }
  if (extensions == TablesetExtensions::MatchAsFlags) write_match_flags(table, element);
  return element;
}

bool has_extension(const XmlElement& element) {
  const auto is_ours = [](const XmlAttribute& one) { return one.name.starts_with("adqlc:"); };
  return std::ranges::any_of(element.attributes, is_ours) ||
         std::ranges::any_of(element.children, has_extension);
}

}  // namespace

XmlElement tableset_to_xml(const Catalog& catalog, TablesetExtensions extensions) {
  XmlElement root{"vosi:tableset"};
  root.set("xmlns:vosi", "http://www.ivoa.net/xml/VOSITables/v1.0")
      .set("xmlns:vs", "http://www.ivoa.net/xml/VODataService/v1.1")
      .set("xmlns:xsi", "http://www.w3.org/2001/XMLSchema-instance");
  if (extensions == TablesetExtensions::Keep) write_extensions(catalog, root);

  std::map<std::string, std::size_t> positions;
  for (const auto& table : catalog.tables) {
    const std::string schema = table->schema.empty() ? "default" : table->schema;
    const auto [entry, is_new] = positions.emplace(schema, root.children.size());
    if (is_new) root.add("schema").add("name", schema);
    root.children[entry->second].children.push_back(table_element(*table, extensions));
  }
  if (root.children.empty()) root.add("schema").add("name", "default");
  if (has_extension(root)) root.set("xmlns:adqlc", std::string(tableset_namespace));
  return root;
}

std::string write_tableset(const Catalog& catalog, TablesetExtensions extensions) {
  return write_xml(tableset_to_xml(catalog, extensions));
}

}  // namespace adql
