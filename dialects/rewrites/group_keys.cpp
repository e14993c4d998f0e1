// Keeps out of GROUP BY and aggregates what engines refuse or misread there.

#include <algorithm>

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

/// MySQL finds a key only where it is a whole item or sort key. In a group, its MIN is itself.
void aggregate_key_uses(Query& query) {
  Exprs keys = query.group_by;
  std::erase_if(keys, [](const ExprPtr& key) { return key->op == Op::Column; });
  if (keys.empty()) return;
  const ExprRewrite rule = [&](const ExprPtr& node) -> ExprPtr {
    if (node->op == Op::Aggregate) return node;
    return contains(keys, node) ? aggregate("min", node->type, {node}) : nullptr;
  };
  const auto change = [&](ExprPtr& output) {
    if (!contains(keys, output)) output = replace(output, rule);
  };
  for (Item& item : query.items) change(item.expr);
  for (SortKey& key : query.order_by) change(key.expr);
  query.having = replace(query.having, rule);
}

}  // namespace

QueryPtr group_keys(Rewriting& rewriting, const QueryPtr& query) {
  if (!is_grouped(*query)) return query;
  const Dialect& dialect = rewriting.dialect;
  Query result = *query;
  Exprs to_compute;
  drop_constant_keys(result, to_compute);
  for (const ExprPtr& key : result.group_by) {
    if (key->is_random || key->has_subquery) to_compute.push_back(key);
  }
  const auto is_aggregate = [](const ExprPtr& node) { return node->op == Op::Aggregate; };
  const Exprs calls = find_all(outputs_of(result), is_aggregate);
  for (const ExprPtr& call : calls) {
    for (const ExprPtr& arg : call->args) {
      const bool refused =
          arg->is_random || (arg->has_subquery && !dialect.subqueries_in_aggregates);
      if (refused && !contains(to_compute, arg)) to_compute.push_back(arg);
    }
  }
  if (!to_compute.empty()) result = compute_first(rewriting, result, to_compute);
  if (!dialect.matches_group_keys) aggregate_key_uses(result);

  // Not every engine takes HAVING or ORDER BY alone to make one group of all the rows.
  const auto aggregates = [](const Item& item) { return item.expr->has_aggregate; };
  if (result.group_by.empty() && std::ranges::none_of(result.items, aggregates)) {
    const ExprPtr always =
        compare(Op::GreaterEqual, aggregate("count", Type::BigInt, {}), integer(0));
    if (calls.empty()) result.having = all_of({result.having, always});
    result = split_grouping(rewriting.program, result);
  }
  return make(std::move(result));
}

}  // namespace adql::bound
