// Keeps out of GROUP BY and aggregates what engines refuse or misread there.

#include <algorithm>

#include "dialects/rewrites/reshape.h"
#include "dialects/rewrites/rewrites.h"

namespace adql::bound {
namespace {

/// A constant key would be taken for a position, or refused.
void drop_constant_keys(Query& query, Exprs& to_compute) {
  if (query.group_by.empty()) return;
  Exprs keys;
  for (const ExprPtr& key : query.group_by) {
    if (!is_constant(key) && !contains(keys, key)) keys.push_back(key);
  }
  if (keys.empty()) {
    // With no key at all, no rows would still make one group.
    keys.push_back(sql("0", Type::Integer, {}));
    to_compute.push_back(keys.back());
  }
  query.group_by = std::move(keys);
}

/// MySQL finds a key only where it is a whole item. In a group, its MIN is itself.
void aggregate_key_uses(Query& query) {
  Exprs keys = query.group_by;
  std::erase_if(keys, [](const ExprPtr& key) { return key->op == Op::Column; });
  if (keys.empty()) return;
  const ExprRewrite rule = [&](const ExprPtr& node) -> ExprPtr {
    if (node->op == Op::Aggregate) return node;
    return contains(keys, node) ? aggregate("min", node->type, {node}) : nullptr;
  };
  Exprs kept;
  for (Item& item : query.items) {
    if (contains(keys, item.expr)) {
      kept.push_back(item.expr);
    } else {
      item.expr = replace(item.expr, rule);
    }
  }
  for (SortKey& key : query.order_by) {
    if (!contains(kept, key.expr)) key.expr = replace(key.expr, rule);
  }
  query.having = replace(query.having, rule);
}

/// Under IN it moves the item into HAVING, and no longer finds it there.
QueryPtr with_member_aggregated(const QueryPtr& members) {
  Query result = *members;
  for (QueryPtr& operand : result.operands) operand = with_member_aggregated(operand);
  for (Item& item : result.items) {
    if (item.expr->op != Op::Column && contains(result.group_by, item.expr)) {
      item.expr = aggregate("min", item.expr->type, {item.expr});
    }
  }
  return make(std::move(result));
}

QueryPtr with_members_aggregated(const QueryPtr& query) {
  if (std::ranges::none_of(expressions_of(*query), &Expr::has_subquery)) return query;
  return rewrite_block(query, [](const ExprPtr& expr) {
    return expr->op == Op::InQuery ? with_query(expr, with_member_aggregated(expr->query())) : expr;
  });
}

}  // namespace

QueryPtr group_keys(Rewriting& rewriting, const QueryPtr& given) {
  QueryPtr query = rewriting.dialect.matches_group_keys ? given : with_members_aggregated(given);
  if (!is_grouped(*query)) return query;
  const Dialect& dialect = rewriting.dialect;
  Query result = *query;
  Exprs to_compute;
  drop_constant_keys(result, to_compute);
  const auto reaches_outside = [&](const ExprPtr& value) {
    if (dialect.outer_columns_in_groups) return false;
    const ColumnIds own = provided_columns(result.from);
    return !std::ranges::includes(ColumnSet(own.begin(), own.end()), free_columns(value));
  };
  for (const ExprPtr& key : result.group_by) {
    if (key->is_random || key->has_subquery || reaches_outside(key)) to_compute.push_back(key);
  }
  const auto is_aggregate = [](const ExprPtr& node) { return node->op == Op::Aggregate; };
  const Exprs calls = find_all(outputs_of(result), is_aggregate);
  for (const ExprPtr& call : calls) {
    for (const ExprPtr& arg : call->args) {
      const bool refused = arg->is_random || reaches_outside(arg) ||
                           (arg->has_subquery && !dialect.subqueries_in_aggregates);
      if (refused && !contains(to_compute, arg)) to_compute.push_back(arg);
    }
  }
  if (!to_compute.empty()) result = compute_first(rewriting, result, to_compute);
  if (!dialect.merges_subquery_keys && std::ranges::any_of(to_compute, &Expr::has_subquery)) {
    // Once merged, MariaDB loses these columns when it pushes a condition into the groups.
    Query layer = *result.from->query;
    layer.is_barrier = true;
    result.from = with_query(result.from, make(std::move(layer)));
  }
  if (!dialect.matches_group_keys) aggregate_key_uses(result);

  // Not every engine takes HAVING or ORDER BY alone to make one group of all the rows.
  const auto aggregates = [](const Item& item) { return item.expr->has_aggregate; };
  if (result.group_by.empty() && std::ranges::none_of(result.items, aggregates)) {
    const ExprPtr always =
        compare(Op::GreaterEqual, aggregate("count", Type::BigInt, {}), integer(0));
    if (calls.empty()) result.having = all_of({result.having, always});
    result = split_grouping(rewriting.program, result);
  }
  if (result.distinct && result.having && !dialect.filters_distinct_groups)
    result = split_grouping(rewriting.program, result);
  return make(std::move(result));
}

/// Lowering a value can make a key constant, as it does `x = NULL`.
QueryPtr late_constant_keys(Rewriting& rewriting, const QueryPtr& query) {
  const auto is_idle = [](const SortKey& key) { return is_constant(key.expr); };
  if (std::ranges::none_of(query->order_by, is_idle) &&
      std::ranges::none_of(query->group_by, is_constant))
    return query;
  Query result = *query;
  std::erase_if(result.order_by, is_idle);
  Exprs to_compute;
  drop_constant_keys(result, to_compute);
  if (!to_compute.empty()) result = compute_first(rewriting, result, to_compute);
  return make(std::move(result));
}

}  // namespace adql::bound
