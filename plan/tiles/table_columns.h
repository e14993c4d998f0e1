#pragma once

#include <algorithm>

#include "compiler/bound/build.h"

namespace adql::tiles {

/// A column of a table in FROM. If the query did not use it, `table` becomes a copy that has it.
inline bound::ExprPtr column_of(bound::Program& program, bound::RelationPtr& table,
                                const Column& column) {
  const auto known = std::ranges::find(table->columns, column.name, [&](bound::ColumnId id) {
    return program.info(id).column.name;
  });
  if (known != table->columns.end()) return bound::column(program, *known);
  bound::Relation wider = *table;
  wider.columns.push_back(program.add_column({column}));
  table = bound::make(std::move(wider));
  return bound::column(program, table->columns.back());
}

}  // namespace adql::tiles
