// DuckDB hashes an outer join only if each condition compares a value of one side with a value of
// the other. With any other beside those it tries every pair of rows, and it refuses a subquery.
// It has neither limit in the WHERE of a lateral subquery.
//
//   a LEFT JOIN b ON a.k = b.k AND a.x * b.x > 1
//     -> a LEFT JOIN LATERAL (SELECT b.* FROM b WHERE a.k = b.k AND a.x * b.x > 1) b ON TRUE

#include <utility>

#include "compiler/optimise/rules.h"
#include "dialects/rewrites/rewrites.h"

namespace adql::bound {
namespace {

bool needs_lateral(const Relation& join) {
  const RelationPtr& kept = join.left;
  const RelationPtr& optional = join.right;
  bool has_key = false;
  bool has_other = false;
  for (const ExprPtr& test : conjuncts(join.on)) {
    const bool compares_sides = test->op >= Op::Equal && test->op <= Op::GreaterEqual &&
                                ((is_of(kept, test->args[0]) && is_of(optional, test->args[1])) ||
                                 (is_of(kept, test->args[1]) && is_of(optional, test->args[0])));
    has_key |= compares_sides && test->op == Op::Equal;
    has_other |= !compares_sides && !is_of(optional, test);
  }
  return join.on->has_subquery || (has_other && has_key);
}

/// The ON of a lateral join takes no subquery, even if the join is an inner one.
RelationPtr filtered_afterwards(Program& program, const ColumnSet& used, const RelationPtr& given) {
  if (!given->right->lateral || !given->on->has_subquery) return given;
  const std::optional<ColumnIds> columns = columns_in_use(program, given, used);
  if (!columns) return given;
  Relation pairs = *given;
  pairs.on = nullptr;
  return enclose(program, make(std::move(pairs)), *columns, {}, given->on);
}

RelationPtr as_lateral(Rewriting& rewriting, const ColumnSet& used, const RelationPtr& given) {
  Program& program = rewriting.program;
  if (!given->on) return given;
  if (given->join == JoinKind::Inner) return filtered_afterwards(program, used, given);
  // Left rows with equal values share one run of a lateral subquery, and so would share draws.
  if (draws_for_each_row(given->on)) {
    if (!given->right->lateral) return given;
    rewriting.cannot_express(given->on->range, "RAND in the condition of this outer join");
  }
  Relation join = *given;
  if (join.join == JoinKind::Right) {
    std::swap(join.left, join.right);
    join.join = JoinKind::Left;
  }
  if (join.join != JoinKind::Left || !(join.right->lateral || needs_lateral(join))) return given;
  const std::optional<ColumnIds> columns = columns_in_use(program, join.right, used);
  if (!columns) return given;

  Relation inner = *join.right;
  inner.lateral = false;  // It will be all that its FROM has.
  Relation partners = *enclose(program, make(std::move(inner)), *columns, {}, join.on);
  partners.lateral = true;
  join.right = make(std::move(partners));
  join.on = nullptr;
  return make(std::move(join));
}

}  // namespace

QueryPtr lateral_joins(Rewriting& rewriting, const QueryPtr& query) {
  if (rewriting.dialect.hashes_any_outer_join || has_unplaced_columns(query->from)) return query;
  const ColumnSet used = used_columns(*query);
  return with_from(query, rewrite(query->from, [&](const RelationPtr& part) {
                     return as_lateral(rewriting, used, part);
                   }));
}

}  // namespace adql::bound
