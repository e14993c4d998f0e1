#include "schema/loaded_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <functional>

#include "base/text.h"

namespace adql {
namespace {

std::string told_from_twins(const Table& table, const std::string& name) {
  int twins = 0;
  for (const Column& column : table.columns) {
    if (column.name == name) return twins == 0 ? name : name + "#" + std::to_string(twins + 1);
    if (equal_ignoring_case(column.name, name)) ++twins;
  }
  return name;
}

/// PostgreSQL has columns of its own and keeps 63 bytes of a name. MySQL takes no blank at the end,
/// and no character of four bytes.
bool suits_every_engine(std::string_view name) {
  constexpr auto taken =
      std::to_array<std::string_view>({"tableoid", "xmin", "cmin", "xmax", "cmax", "ctid"});
  return name.size() <= 63 && std::ranges::count(taken, name) == 0 && !name.ends_with(' ') &&
         std::ranges::none_of(name, [](unsigned char c) { return c >= 0xf0; });
}

}  // namespace

std::string loaded_column_name(const Table& table, const std::string& name) {
  if (!table.temporary || table.columns.empty()) return name;
  std::string distinct = told_from_twins(table, name);
  if (suits_every_engine(distinct)) return distinct;
  std::string start = distinct.substr(0, 40);
  std::erase_if(start, [](unsigned char c) { return std::isalnum(c) == 0; });
  return fmt::format("c_{}_{:x}", start, std::hash<std::string>()(distinct));
}

std::string loaded_table_name(const Table& table) {
  return table.schema.empty() ? table.name : table.schema + "__" + table.name;
}

Table as_loaded(const Table& table) {
  Table loaded = table;
  loaded.name = loaded_table_name(table);
  loaded.schema.clear();
  for (Column& column : loaded.columns) column.name = loaded_column_name(table, column.name);
  for (Index& index : loaded.indexes) {
    for (std::string& name : index.columns) name = loaded_column_name(table, name);
  }
  return loaded;
}

}  // namespace adql
