#include "plan/sources/table_names.h"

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

}  // namespace adql::planning
