#include "plan/sources/table_names.h"

#include <fmt/core.h>

#include <vector>

#include "base/text.h"

namespace adql::planning {

std::string qualified_name(const Table& table) {
  return table.schema.empty() ? table.name : table.schema + "." + table.name;
}

std::shared_ptr<const Table> find_table(const Catalog& catalog, std::string_view archive,
                                        std::string_view name) {
  std::shared_ptr<const Table> best;
  for (const auto& table : catalog.tables) {
    if (!archive.empty() && !equal_ignoring_case(table->archive, archive)) continue;
    if (qualified_name(*table) == name) return table;
    const bool fits =
        equal_ignoring_case(table->name, name) || equal_ignoring_case(qualified_name(*table), name);
    if (fits && (!best || (table->in_default_schema && !best->in_default_schema))) best = table;
  }
  return best;
}

std::shared_ptr<const Table> required_table(const Catalog& catalog, const Archive& archive,
                                            const std::string& name) {
  if (auto table = find_table(catalog, archive.node.archive, name)) return table;
  std::vector<std::string> names;
  names.reserve(archive.catalog.tables.size());
  for (const auto& table : archive.catalog.tables) names.push_back(table->name);
  throw Error("bad-federation"_code,
              fmt::format("{} has no table {}", node_label(archive.node), name),
              did_you_mean(name, names));
}

}  // namespace adql::planning
