// Moves a nested query that the engine would refuse or misread where it stands: into a derived
// table, a WITH query or a temporary table.

#include <algorithm>
#include <utility>

#include "dialects/parser_budget.h"
#include "dialects/rewrites/reshape.h"
#include "dialects/rewrites/rewrites.h"

namespace adql::bound {
namespace {

/// Sybase applies a derived table's TOP to the result of the query around it.
bool needs_table(const Dialect& dialect, const Query& nested) {
  if (is_limited(nested) && !dialect.nested_limits) return true;
  return nested.is_barrier &&
         (dialect.barrier.empty() ? !dialect.with
                                  : nested.is_random && !dialect.barrier_holds_random);
}

std::size_t subquery_depth(const Query& query) {
  std::size_t depth = 0;
  for (const QueryPtr& operand : query.operands) depth = std::max(depth, subquery_depth(*operand));
  for (const RelationPtr& leaf : leaves(query.from)) {
    if (leaf->query) depth = std::max(depth, subquery_depth(*leaf->query));
  }
  for (const ExprPtr& expr : expressions_of(query)) {
    visit(expr, [&](const ExprPtr& node) {
      if (node->query()) depth = std::max(depth, subquery_depth(*node->query()) + 1);
      return node->has_subquery;
    });
  }
  return depth;
}

/// Merged into the query around, a derived table would call RAND() again for each use and row.
QueryPtr with_draws_behind_barriers(Program& program, const QueryPtr& query) {
  if (!query->is_random) return query;
  Query result = *query;
  result.from = rewrite(query->from, [&](const RelationPtr& leaf) {
    if (!leaf->query || !leaf->query->is_random) return leaf;
    Query rows = leaf->query->set_op == SetOp::None ? *leaf->query : wrapped(program, leaf->query);
    rows.is_barrier = true;
    return with_query(leaf, make(std::move(rows)));
  });
  return make(std::move(result));
}

bool is_worth_naming(const Program& program, const QueryPtr& rows) {
  constexpr std::uint64_t longest_in_place = 30;
  return rows && rows->size > longest_in_place && !rows->is_random &&
         !has_wildcard(program, *rows) && !is_correlated(rows);
}

QueryPtr with_derived_tables_named(Program& program, const QueryPtr& query) {
  return rewrite_queries(query, [&](const QueryPtr& block) {
    Query result = *block;
    result.from = rewrite(block->from, [&](const RelationPtr& leaf) {
      if (!is_worth_naming(program, leaf->query)) return leaf;
      Relation named = *leaf;
      named.kind = Relation::Kind::Reference;
      named.definition = program.define("rows", std::exchange(named.query, nullptr));
      return make(std::move(named));
    });
    return make(std::move(result));
  });
}

/// A shallow parser has no room for a long subquery inside an expression, but has for a name.
QueryPtr with_long_subqueries_named(Program& program, const QueryPtr& query) {
  if (std::ranges::none_of(expressions_of(*query), &Expr::has_subquery)) return query;
  return rewrite_block(query, [&](const ExprPtr& use) {
    const QueryPtr& rows = use->query();
    if (is_worth_naming(program, rows))
      return with_query(use, make(defined(program, rows, "rows", false)));
    const bool nests = rows && subquery_depth(*rows) > 0;
    return nests ? with_query(use, with_derived_tables_named(program, rows)) : use;
  });
}

QueryPtr relocated(const Rewriting& rewriting, const QueryPtr& nested) {
  if (!is_limited(*nested) && !nested->order_by.empty()) {
    Query unsorted = *nested;
    unsorted.order_by.clear();
    return relocated(rewriting, make(std::move(unsorted)));
  }
  if (!needs_table(rewriting.dialect, *nested)) {
    const bool too_deep = ParserBudget(rewriting.dialect).is_limited() &&
                          subquery_depth(*nested) >= ParserBudget::nested_subqueries &&
                          !is_correlated(nested);
    return too_deep ? make(defined(rewriting.program, nested, "rows", false)) : nested;
  }
  if (is_correlated(nested)) {
    rewriting.cannot_express(nested->range, is_limited(*nested) ? "TOP in a correlated subquery"
                                                                : "this correlated subquery");
  }
  return make(defined(rewriting.program, nested, "rows", true));
}

}  // namespace

QueryPtr nested_queries(Rewriting& rewriting, const QueryPtr& query) {
  const Dialect& dialect = rewriting.dialect;
  QueryPtr result =
      map_subqueries(with_draws_behind_barriers(rewriting.program, query),
                     [&](const QueryPtr& nested) { return relocated(rewriting, nested); });
  if (ParserBudget(dialect).is_limited())
    result = with_long_subqueries_named(rewriting.program, result);
  const auto is_refused = [&](const QueryPtr& operand) {
    if (dialect.bracketed_operands) {
      return !dialect.sorts_grouped_operands && is_grouped(*operand) &&
             (operand->distinct || !operand->order_by.empty());
    }
    return operand->set_op != SetOp::None || is_limited(*operand) || operand->is_barrier;
  };
  if (std::ranges::any_of(result->operands, is_refused)) {
    Query copy = *result;
    for (QueryPtr& operand : copy.operands) {
      if (!is_refused(operand)) continue;
      operand = nested_queries(rewriting, make(wrapped(rewriting.program, operand)));
    }
    return make(std::move(copy));
  }
  if (dialect.correlated_derived_tables) return result;
  for (const RelationPtr& leaf : leaves(result->from)) {
    if (!leaf->query || leaf->lateral || !is_correlated(leaf->query)) continue;
    rewriting.cannot_express(leaf->query->range.line != 0 ? leaf->query->range : query->range,
                             "a subquery in FROM that refers to an outer query, which this needs",
                             "use a join in place of the correlated subquery");
  }
  return result;
}

}  // namespace adql::bound
