// Where MySQL groups or hashes values, it tells -0 from 0. Adding zero makes them the same.

#include <algorithm>

#include "dialects/rewrites/rewrites.h"

namespace adql::bound {
namespace {

ExprPtr unsigned_zero(const Rewriting& rewriting, const ExprPtr& value) {
  if (value->type == Type::Double && constant_number(value) == 0.0) return number(0);
  const bool computed =
      value->op != Op::Literal && !rewriting.origins.stored.contains(value->column());
  if (!computed || value->op == Op::Random) return value;
  if (value->type == Type::Number) return operation(Op::Add, Type::Number, {value, integer(0)});
  return value->type == Type::Double ? value + number(0) : value;
}

QueryPtr with_unsigned_items(const Rewriting& rewriting, const QueryPtr& query) {
  Query result = *query;
  for (QueryPtr& operand : result.operands) operand = with_unsigned_items(rewriting, operand);
  for (Item& item : result.items) {
    const ExprPtr given = std::exchange(item.expr, unsigned_zero(rewriting, item.expr));
    for (SortKey& key : result.order_by) {
      if (equal(key.expr, given)) key.expr = item.expr;
    }
  }
  return make(std::move(result));
}

QueryPtr with_unsigned_keys(const Rewriting& rewriting, const QueryPtr& query) {
  Query result = *query;
  // A subquery may name a column that is a key, which must then stay one.
  const bool named = std::ranges::any_of(outputs_of(result), &Expr::has_subquery);
  const auto changed = [&](const ExprPtr& key) {
    return named && key->op == Op::Column ? key : unsigned_zero(rewriting, key);
  };
  replace_in_outputs(result, [&](const ExprPtr& node) -> ExprPtr {
    if (node->op != Op::Aggregate) return contains(query->group_by, node) ? changed(node) : nullptr;
    return node->distinct() && node->function() == "count"
               ? with_args(node, {changed(node->args[0])})
               : node;
  });
  for (ExprPtr& key : result.group_by) key = changed(key);
  return make(std::move(result));
}

QueryPtr with_unsigned_members(const Rewriting& rewriting, const QueryPtr& query) {
  if (std::ranges::none_of(expressions_of(*query), &Expr::has_subquery)) return query;
  return rewrite_block(query, [&](const ExprPtr& test) {
    if (test->op != Op::InQuery) return test;
    return with_query(with_args(test, {unsigned_zero(rewriting, test->args[0])}),
                      with_unsigned_items(rewriting, test->query()));
  });
}

}  // namespace

QueryPtr signed_zeros(Rewriting& rewriting, const QueryPtr& given) {
  if (rewriting.dialect.groups_zeros) return given;
  const QueryPtr query = with_unsigned_members(rewriting, given);
  const QueryPtr keyed = is_grouped(*query) ? with_unsigned_keys(rewriting, query) : query;
  const bool compares =
      query->distinct || query->set_op == SetOp::Except || query->set_op == SetOp::Intersect;
  return compares ? with_unsigned_items(rewriting, keyed) : keyed;
}

}  // namespace adql::bound
