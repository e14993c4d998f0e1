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

std::vector<XmlElement> describe_by_tap_schema(const std::vector<std::string>& names,
                                               Engine& engine, const Cancellation& cancellation) {
  std::vector<XmlElement> tables(names.size(), XmlElement{"table"});
  // A service may quote a name in one place and not in the other.
  std::map<std::string, XmlElement*> by_name;
  for (std::size_t i = 0; i < names.size(); ++i) {
    by_name[names[i]] = &tables[i];
    by_name.emplace(replace_all(names[i], "\"", ""), &tables[i]);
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
  return tables;
}

}  // namespace adql::tap
