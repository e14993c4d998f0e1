#include <fmt/core.h>

#include <algorithm>

#include "compiler/bind/binder.h"
#include "compiler/bound/walk.h"

namespace adql::binding {

void check_grouping(Binder& binder, const bound::Query& query) {
  bound::ColumnSet ungrouped = bound::columns_in(query.from);
  for (const ExprPtr& key : query.group_by) ungrouped.erase(key->column());

  const auto check_column = [&](ColumnId id, SourceRange range) {
    if (!ungrouped.contains(id)) return;
    const std::string& name = binder.program.info(id).column.name;
    binder.doubt("ungrouped-column"_code, range,
                 fmt::format("{} has no single value in a group", name),
                 "add it to GROUP BY, or put it in an aggregate such as MIN");
  };
  const auto check_node = [&](const ExprPtr& node) {
    const auto is_key = [&](const ExprPtr& key) { return bound::equal(key, node); };
    if (node->op == Op::Aggregate ||
        std::any_of(query.group_by.begin(), query.group_by.end(), is_key)) {
      return false;
    }
    check_column(node->column(), node->range);
    for (const ColumnId id : bound::free_columns(node->query())) check_column(id, node->range);
    return true;
  };
  for (const bound::Item& item : query.items) bound::visit(item.expr, check_node);
  bound::visit(query.having, check_node);
  for (const bound::SortKey& key : query.order_by) bound::visit(key.expr, check_node);
}

}  // namespace adql::binding
