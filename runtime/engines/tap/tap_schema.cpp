#include "runtime/engines/tap/tap_schema.h"

#include <fmt/core.h>

#include <map>

#include "base/text.h"
#include "runtime/engines/database.h"

namespace adql::tap {
namespace {

std::vector<Row> select_text(Engine& engine, const std::string& query, std::size_t width,
                             const Cancellation& cancellation) {
  return all_rows(
      *engine.query(query, std::vector(width, Column{.type = Type::Text}), cancellation));
}

}  // namespace

XmlElement list_tap_schema(Engine& engine, const Cancellation& cancellation) {
  XmlElement tableset{"tableset"};
  XmlElement& schema = tableset.add("schema");
  for (const Row& row :
       select_text(engine, "SELECT table_name FROM TAP_SCHEMA.tables", 1, cancellation))
    schema.add("table").add("name", text_in(row[0]));
  return tableset;
}

void fill_from_tap_schema(const std::vector<XmlElement*>& tables, Engine& engine,
                          const Cancellation& cancellation) {
  // A service may quote a name in one place and not in the other.
  std::map<std::string, XmlElement*> by_name;
  for (XmlElement* table : tables) {
    const std::string name = table->child_text("name");
    by_name[name] = table;
    by_name.emplace(replace_all(name, "\"", ""), table);
  }
  std::vector<std::string> literals;
  literals.reserve(by_name.size());
  for (const auto& entry : by_name) literals.push_back(quoted_text(entry.first));

  // These are the columns that TAP 1.0 and 1.1 share.
  const std::string query = fmt::format(
      R"(SELECT table_name, column_name, unit, ucd, datatype, "size" FROM TAP_SCHEMA.columns )"
      "WHERE table_name IN ({})",
      join(literals, ", "));
  for (const Row& row : select_text(engine, query, 6, cancellation)) {
    const auto table = by_name.find(text_in(row[0]));
    if (table == by_name.end()) continue;
    XmlElement& column = table->second->add("column");
    column.add("name", text_in(row[1]));
    column.add("unit", text_in(row[2]));
    column.add("ucd", text_in(row[3]));
    const bool is_array = !is_null(row[5]) && text_in(row[5]) > "1";
    column.add("dataType", text_in(row[4])).set_if_any("arraysize", is_array ? "*" : "");
  }
}

}  // namespace adql::tap
