// a LEFT JOIN b ON a.k = b.k AND EXISTS (... b.x ...)
//   -> a LEFT JOIN (SELECT b.*, EXISTS (...) AS holds FROM b) b ON a.k = b.k AND holds = 1

#include <algorithm>

#include "dialects/rewrites/reshape.h"
#include "dialects/rewrites/rewrites.h"

namespace adql::bound {
namespace {

/// A FULL JOIN is first split into two halves, which would not draw the same numbers.
bool can_be_lateral(const Relation& join) {
  return join.join == JoinKind::Full ? !join.on->is_random : !draws_for_each_row(join.on);
}

RelationPtr without_subqueries(Rewriting& rewriting, const RelationPtr& given) {
  // ONE TO ONE finds its pairs by an inner join.
  if (given->join == JoinKind::Inner || given->one_to_one) return given;
  if (!given->on || !given->on->has_subquery) return given;
  Relation join = *given;
  Exprs conditions = conjuncts(join.on);
  for (ExprPtr& condition : conditions) {
    if (!condition->has_subquery) continue;
    const ColumnSet used = free_columns(condition);
    RelationPtr& side = is_within(used, columns_in(join.right)) ? join.right : join.left;
    const bool needs_both = !is_within(used, columns_in(side));
    if (needs_both && rewriting.dialect.hashes_any_outer_join) {
      rewriting.cannot_express(condition->range,
                               "a subquery on both tables in the condition of an outer join");
    }
    if (needs_both ? !can_be_lateral(join) : draws_for_each_row(condition)) {
      rewriting.cannot_express(condition->range,
                               "this subquery with RAND in the condition of an outer join");
    }
    if (needs_both) continue;
    for (const ColumnId id : provided_columns(side)) {
      const ExprPtr passed = column(rewriting.program, id);
      if (rewriting.is_wildcard(passed)) rewriting.needs_schema(passed, "to move this subquery");
    }
    condition = computed_by(rewriting.program, side, provided_columns(side), condition);
  }
  join.on = all_of(conditions);
  return make(std::move(join));
}

}  // namespace

QueryPtr join_subqueries(Rewriting& rewriting, const QueryPtr& query) {
  if (rewriting.dialect.subqueries_in_outer_joins) return query;
  Query result = *query;
  result.from = rewrite(
      query->from, [&](const RelationPtr& part) { return without_subqueries(rewriting, part); });
  return result.from == query->from ? query : make(std::move(result));
}

}  // namespace adql::bound
