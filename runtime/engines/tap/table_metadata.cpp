#include "runtime/engines/tap/table_metadata.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "runtime/engines/database.h"
#include "schema/lists.h"
#include "schema/tableset.h"

namespace adql::tap {
namespace {

/// The most tables whose columns are fetched one request at a time.
constexpr std::size_t most_tables_unasked = 100;

std::vector<XmlElement*> tables_in(XmlElement& tableset) {
  std::vector<XmlElement*> tables;
  for (XmlElement& schema : tableset.children) {
    for (XmlElement& table : schema.children) {
      if (table.name == "table") tables.push_back(&table);
    }
  }
  return tables;
}

bool is_mentioned(const XmlElement& table, const std::string& lower_query) {
  const std::vector<std::string> parts = split_list(table.child_text("name"), '.');
  return !parts.empty() &&
         lower_query.find(to_lower(unquote_name(parts.back()))) != std::string::npos;
}

/// VOSI 1.1 lets a large service leave out all columns, and give each table at an address of its
/// own.
void fetch_columns(XmlElement& tableset, const Service& service, const std::string& query,
                   const Cancellation& cancellation) {
  std::vector<XmlElement*> bare = tables_in(tableset);
  const std::string lower_query = to_lower(query);
  std::erase_if(bare, [&](const XmlElement* table) {
    return table->child("column") != nullptr ||
           (!query.empty() && !is_mentioned(*table, lower_query));
  });
  if (query.empty() && bare.size() > most_tables_unasked) return;
  for (XmlElement* table : bare) {
    auto whole =
        service.find_xml("/tables/" + percent_encode(table->child_text("name")), cancellation);
    if (whole && whole->name == "table") *table = std::move(*whole);
  }
}

/// With the columns that TAP 1.0 and 1.1 share.
XmlElement tableset_from_tap_schema(Engine& engine, const Cancellation& cancellation) {
  const auto rows = engine.query(
      R"(SELECT table_name, column_name, unit, ucd, datatype, "size" FROM TAP_SCHEMA.columns)",
      std::vector(6, Column{.type = Type::Text}), cancellation);
  std::map<std::string, XmlElement> tables;
  for (Row row; rows->next(row);) {
    XmlElement& column = tables[text_in(row[0])].add("column");
    column.add("name", text_in(row[1]));
    column.add("unit", text_in(row[2]));
    column.add("ucd", text_in(row[3]));
    const bool is_array = !is_null(row[5]) && text_in(row[5]) > "1";
    column.add("dataType", text_in(row[4])).set_if_any("arraysize", is_array ? "*" : "");
  }
  XmlElement tableset{"tableset"};
  XmlElement& schema = tableset.add("schema");
  for (auto& [name, table] : tables) {
    table.name = "table";
    table.add("name", name);
    schema.children.push_back(std::move(table));
  }
  return tableset;
}

/// The user cannot mend a service's metadata, so a slip in one table must not spoil the others.
void drop_repeated_columns(XmlElement& table) {
  std::set<std::string> seen;
  std::erase_if(table.children, [&](const XmlElement& child) {
    return child.name == "column" && !seen.insert(unquote_name(child.child_text("name"))).second;
  });
}

}  // namespace

Catalog read_tables(const Service& service, Engine& engine, const std::string& query,
                    const Cancellation& cancellation) {
  std::optional<XmlElement> listed = service.find_xml("/tables?detail=max", cancellation);
  if (!listed) listed = service.find_xml("/tables", cancellation);
  XmlElement tableset =
      listed ? std::move(*listed) : tableset_from_tap_schema(engine, cancellation);
  fetch_columns(tableset, service, query, cancellation);
  for (XmlElement* table : tables_in(tableset)) drop_repeated_columns(*table);
  return tableset_from_xml(tableset);
}

}  // namespace adql::tap
