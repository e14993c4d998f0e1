// MySQL and MariaDB turn IN and EXISTS into semi-joins and index lookups, and some of those give
// wrong rows. This writes such subqueries in forms that their optimisers leave alone.

#include <algorithm>

#include "dialects/rewrites/reshape.h"
#include "dialects/rewrites/rewrites.h"

namespace adql::bound {
namespace {

/// As a semi-join under an outer join, it would repeat rows.
ExprPtr as_value(const ExprPtr& condition) {
  if (!condition->has_subquery) return condition;
  return compare(Op::Equal, choose(condition, integer(1), integer(0)), integer(1));
}

ExprPtr as_values(const ExprPtr& condition) {
  Exprs conditions = conjuncts(condition);
  std::ranges::transform(conditions, conditions.begin(), as_value);
  return all_of(conditions);
}

/// MySQL tests RAND both inside a semi-join and after it, and so keeps too few rows.
QueryPtr with_draws_as_values(const QueryPtr& query) {
  if (!query->is_random) return query;
  const auto blocked = [](const ExprPtr& test) {
    return test && test->is_random && test->has_subquery ? as_values(test) : test;
  };
  Query result = *query;
  result.where = blocked(result.where);
  result.from = rewrite(result.from, [&](const RelationPtr& join) {
    if (join->join != JoinKind::Inner || !join->on) return join;
    Relation changed = *join;
    changed.on = blocked(join->on);
    return make(std::move(changed));
  });
  return make(std::move(result));
}

RelationPtr with_subqueries_as_values(const RelationPtr& from) {
  return rewrite(from, [](const RelationPtr& join) {
    if (join->join == JoinKind::Inner || !join->on || !join->on->has_subquery) return join;
    Relation changed = *join;
    changed.on = as_values(join->on);
    return make(std::move(changed));
  });
}

/// Looking a member up in a subquery's own index, it would skip the conditions on the outer row.
QueryPtr without_lookup(const QueryPtr& members) {
  if (members->set_op != SetOp::None || is_grouped(*members) || members->distinct) return members;
  Query result = *members;
  ExprPtr& member = result.items.front().expr;
  if (member->op == Op::Column) member = function("coalesce", member->type, {member, member});
  return make(std::move(result));
}

/// Where IN must tell false from NULL, the search for a NULL member goes wrong in a join.
/// And an aggregate of text over no rows is compared as a number.
ExprPtr with_members_behind_barrier(Program& program, const ExprPtr& test) {
  const Query& members = *test->query();
  const bool is_one_table = members.from && members.from->table && !is_grouped(members);
  if (is_one_table) return test;
  if (is_correlated(test->query())) return with_query(test, without_lookup(test->query()));
  Query rows = members;
  rows.is_barrier = rows.set_op == SetOp::None;
  return with_query(test, make(wrapped(program, make(std::move(rows)))));
}

/// MariaDB overlooks a NULL member when what is sought would not fit in the members' type.
ExprPtr with_members_widened(const ExprPtr& test) {
  const ExprPtr& sought = test->args[0];
  if (test->query()->set_op != SetOp::None || is_correlated(test->query())) return test;
  Query members = *test->query();
  ExprPtr& member = members.items.front().expr;
  const bool fits =
      members.from && members.from->table && member->op == Op::Column &&
      (member->type == Type::BigInt || (sought->op == Op::Column && sought->type == member->type));
  if (fits) return test;
  if (is_integer(member->type) || member->type == Type::Boolean) {
    member = sql("{0} + 0 * 9223372036854775807", Type::BigInt, {member});
  } else if (member->type == Type::Real) {
    member = sql("{0} + 0e0", Type::Double, {member});
  }
  return with_query(test, make(std::move(members)));
}

}  // namespace

QueryPtr block_semi_joins(Rewriting& rewriting, const QueryPtr& given) {
  if (rewriting.dialect.sound_semi_joins ||
      std::ranges::none_of(expressions_of(*given), &Expr::has_subquery)) {
    return given;
  }
  const QueryPtr query = with_draws_as_values(given);
  const Exprs filters = conjuncts(query->where);
  Query result = *rewrite_block(query, [&](const ExprPtr& expr) {
    const bool at_risk =
        expr->op == Op::InQuery && (!contains(filters, expr) || is_grouped(*expr->query()));
    return at_risk ? with_members_widened(with_members_behind_barrier(rewriting.program, expr))
                   : expr;
  });
  result.from = with_subqueries_as_values(result.from);
  return make(std::move(result));
}

}  // namespace adql::bound
