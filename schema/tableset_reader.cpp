#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <set>

#include "base/file.h"
#include "base/text.h"
#include "schema/lists.h"
#include "schema/match_metadata.h"
#include "schema/tableset.h"
#include "schema/tableset_extensions.h"
#include "schema/type_names.h"

namespace adql {
namespace {

bool has_flag(const XmlElement& column, std::string_view flag) {
  return std::ranges::any_of(column.all("flag"), [&](const XmlElement* element) {
    return equal_ignoring_case(trim(element->text), flag);
  });
}

std::string required_name(const XmlElement& element) {
  std::string name = element.child_text("name");
  if (name.empty()) {
    throw element.error("bad-tableset"_code, fmt::format("a <{}> has no <name>", element.name));
  }
  return name;
}

/// The n of a CHAR(n), or nothing if the length varies.
std::string fixed_length(const XmlElement& type) {
  const std::string name = to_lower(trim(type.text));
  const std::string size = type.attribute("arraysize") ? type.get("arraysize") : type.get("size");
  const bool is_fixed = name.ends_with("char") && !name.ends_with("varchar") && size != "1" &&
                        size.find_first_not_of("0123456789") == std::string::npos;
  return is_fixed ? size : "";
}

/// A regular identifier, or a well-formed one in quotes.
bool is_identifier(const std::string& written) {
  return written == quote_if_irregular(written) ||
         written == in_double_quotes(unquote_name(written));
}

Column read_column(const XmlElement& element) {
  const std::string written = required_name(element);
  Column column{.name = unquote_name(written),
                .unit = element.child_text("unit"),
                .ucd = element.child_text("ucd"),
                .description = element.child_text("description"),
                .utype = element.child_text("utype")};
  column.published =
      written == quote_if_irregular(written) ? Column::Published::Bare : Column::Published::Quoted;
  if (const XmlElement* type = element.child("dataType")) {
    set_votable_type(
        column, {std::string(trim(type->text)), type->get("arraysize"), type->get("extendedType")});
    if (column.type == Type::Text) column.array_size = fixed_length(*type);
  }
  read_extensions(element, column);
  return column;
}

/// Services write a table's name with its schema or without, in quotes or not.
void read_table_name(const std::string& written, const std::string& schema, Table& table) {
  const std::vector<std::string> parts = split_list(written, '.');
  if (std::ranges::all_of(parts, is_identifier)) table.published_name = join(parts, ".");
  if (parts.size() > 1 && !table.published_name.empty()) {
    table.schema = unquote_name(parts[parts.size() - 2]);
    table.name = unquote_name(parts.back());
  } else if (parts.size() > 1 && equal_ignoring_case(unquote_name(parts[0]), schema)) {
    table.schema = unquote_name(parts[0]);
    table.name = unquote_name(written.substr(written.find('.', parts[0].size()) + 1));
  } else {
    // VODataService reserves the name "default" for tables that are in no schema.
    table.schema = schema == "default" ? "" : schema;
    table.name = unquote_name(written);
    table.in_default_schema = !table.schema.empty();
  }
}

std::optional<std::int64_t> read_row_count(const XmlElement& element) {
  if (const XmlElement* rows = element.child("nrows")) {
    const std::string_view digits = trim(rows->text);
    std::int64_t count = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), count);
    if (error != std::errc() || end != digits.data() + digits.size() || count < 0) {
      throw rows->error("bad-tableset"_code, fmt::format("\"{}\" is not a count of rows", digits));
    }
    return count;
  }
  // ESA's archives have an attribute of their own, which is 0 for a view.
  const auto size = element.integer("size", "http://esa.int/xml/EsaTapPlus");
  return size > 0 ? size : std::nullopt;
}

/// Only quotes tell `b` from `B`.
void quote_twins(std::vector<Column>& columns) {
  std::map<std::string, Column*> seen;
  for (Column& column : columns) {
    const auto [first, is_new] = seen.emplace(to_lower(column.name), &column);
    if (!is_new) first->second->published = column.published = Column::Published::Quoted;
  }
}

void read_columns(const XmlElement& element, Table& table) {
  Index key{.unique = true, .primary = true};
  bool is_key = true;
  std::set<std::string> seen;
  for (const XmlElement* child : element.all("column")) {
    Column column = read_column(*child);
    if (!seen.insert(column.name).second) {
      throw child->error("bad-tableset"_code,
                         fmt::format("{} has two columns named {}", table.name, column.name));
    }
    if (has_flag(*child, "indexed")) table.indexes.push_back({{column.name}});
    if (has_flag(*child, "primary")) {
      key.columns.push_back(column.name);
      // Some services mark their principal columns so. No real key is a measurement.
      is_key = is_key && !is_floating(column.type);
    }
    table.columns.push_back(std::move(column));
  }
  quote_twins(table.columns);
  if (key.columns.empty() || !is_key) return;
  std::erase_if(table.indexes, [&](const Index& index) { return index.columns == key.columns; });
  table.indexes.insert(table.indexes.begin(), std::move(key));
}

}  // namespace

std::shared_ptr<const Table> table_from_xml(const XmlElement& element, const std::string& schema) {
  auto table = std::make_shared<Table>();
  read_table_name(required_name(element), schema, *table);
  table->description = element.child_text("description");
  table->row_count = read_row_count(element);
  read_columns(element, *table);
  read_extensions(element, *table);
  discover_match_metadata(*table);
  return table;
}

Catalog tableset_from_xml(const XmlElement& root) {
  Catalog catalog{.complete = true};
  if (root.name == "table") {
    catalog.tables.push_back(table_from_xml(root, "default"));
    return catalog;
  }
  if (root.name != "tableset") {
    throw root.error("bad-tableset"_code, fmt::format("expected <tableset>, not <{}>", root.name),
                     "a TAP service gives its tableset at /tables");
  }
  if (const XmlElement* stray = root.child("table")) {
    throw stray->error("bad-tableset"_code, "a <table> must be inside a <schema>");
  }
  read_extensions(root, catalog);
  for (const XmlElement* schema : root.all("schema")) {
    const std::string name = unquote_name(schema->child_text("name"));
    for (const XmlElement* table : schema->all("table")) {
      catalog.tables.push_back(table_from_xml(*table, name));
    }
  }
  return catalog;
}

Catalog parse_tableset(std::string_view xml, const std::string& file) {
  return tableset_from_xml(parse_xml(xml, file));
}

Catalog read_tableset_file(const std::string& path) {
  return parse_tableset(read_file(path), path);
}

}  // namespace adql
