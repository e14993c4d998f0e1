#include "compiler/bound/table_uses.h"

#include <algorithm>

#include "compiler/bound/walk.h"

namespace adql {

std::vector<TableUse> table_uses(const bound::Program& program) {
  std::vector<TableUse> uses;
  const auto add_block = [&](const bound::Query& query) {
    for (const bound::RelationPtr& leaf : bound::leaves(query.from)) {
      if (!leaf->table) continue;
      auto use = std::ranges::find(uses, leaf->table, &TableUse::table);
      if (use == uses.end()) use = uses.insert(use, {leaf->table, {}});
      for (const bound::ColumnId id : leaf->columns)
        use->columns.insert(program.info(id).column.name);
    }
  };
  bound::visit_queries(program, add_block);
  return uses;
}

}  // namespace adql
