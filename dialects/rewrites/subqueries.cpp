// Puts each subquery in a form that the engine takes, and in which it means what it should.

#include <algorithm>

#include "dialects/rewrites/reshape.h"
#include "dialects/rewrites/rewrites.h"

namespace adql::bound {
namespace {

bool has_limit_inside(const QueryPtr& query) {
  return is_limited(*query) || query->is_barrier ||
         std::ranges::any_of(query->operands, has_limit_inside);
}

/// Under IN and EXISTS, repeats make no difference; under EXISTS, nor do rows past the first.
QueryPtr as_plain_set(const QueryPtr& query, bool only_existence) {
  Query plain = *query;
  if (only_existence && plain.offset == 0 && plain.limit != 0) plain.limit.reset();
  if (is_limited(plain) || (plain.set_op != SetOp::None && plain.set_op != SetOp::Union))
    return query;
  plain.distinct = false;
  plain.order_by.clear();
  // An aggregate in ORDER BY may have been all that made it one row.
  if (is_grouped(plain) != is_grouped(*query)) return query;
  for (QueryPtr& operand : plain.operands) operand = as_plain_set(operand, only_existence);
  return make(std::move(plain));
}

bool has_one_row_at_most(const Query& query) {
  if (query.set_op != SetOp::None) return false;
  return !query.from || query.limit.value_or(2) < 2 ||
         (is_grouped(query) && query.group_by.empty());
}

/// For an engine that would take the first of several rows.
QueryPtr one_row_checked(Program& program, const QueryPtr& query) {
  Query two = query->set_op == SetOp::None ? *query : wrapped(program, query);
  two.limit = 2;
  Query checked = wrapped(program, make(std::move(two)));
  ExprPtr& value = checked.items.front().expr;
  const ExprPtr several = compare(Op::Greater, aggregate("count", Type::BigInt, {}), integer(1));
  const ExprPtr only = aggregate("min", value->type, {value});
  value = operation(Op::Case, value->type,
                    {several, failure("a subquery gave more than one row", only), only});
  return make(std::move(checked));
}

QueryPtr suited(const Rewriting& rewriting, const ExprPtr& use) {
  const Dialect& dialect = rewriting.dialect;
  QueryPtr query = use->query();
  if (use->op != Op::Subquery) {
    query = as_plain_set(query, use->op == Op::Exists);
  } else if (!dialect.checks_scalar_subqueries && !has_one_row_at_most(*query)) {
    return one_row_checked(rewriting.program, query);
  }
  const bool refused =
      (query->set_op != SetOp::None && !dialect.union_in_subquery) ||
      (use->op == Op::InQuery && !dialect.limit_under_in && has_limit_inside(query));
  return refused ? make(wrapped(rewriting.program, query)) : query;
}

void refuse_joins_by_name(const Rewriting& rewriting, const RelationPtr& join) {
  if (!join) return;
  const auto is_star = [&](ColumnId id) { return rewriting.program.info(id).wildcard; };
  const bool refused =
      !rewriting.dialect.natural_joins || std::ranges::any_of(join->columns, is_star);
  if (refused && (join->natural || !join->using_names.empty())) {
    throw Error("needs-schema"_code, join->range,
                "the " + rewriting.dialect.name +
                    " dialect must know the tables' columns to spell out NATURAL or USING",
                "give --schema or --db");
  }
  refuse_joins_by_name(rewriting, join->left);
  refuse_joins_by_name(rewriting, join->right);
}

}  // namespace

QueryPtr subqueries(Rewriting& rewriting, const QueryPtr& query) {
  if (!rewriting.dialect.natural_joins || !rewriting.dialect.shared_columns_first) {
    refuse_joins_by_name(rewriting, query->from);
  }
  if (std::ranges::none_of(expressions_of(*query), &Expr::has_subquery)) return query;
  return rewrite_block(query, [&](const ExprPtr& expr) {
    return expr->query() ? with_query(expr, suited(rewriting, expr)) : expr;
  });
}

}  // namespace adql::bound
