#pragma once

#include <functional>
#include <map>
#include <set>
#include <vector>

#include "compiler/bound/tree.h"

// Searching and rewriting bound trees. All of these pass over null pointers. They meet a shared
// expression once and keep it shared, unless it is only a literal or a column.

namespace adql::bound {

using ExprRewrite = std::function<ExprPtr(const ExprPtr&)>;
using QueryRewrite = std::function<QueryPtr(const QueryPtr&)>;
using RelationRewrite = std::function<RelationPtr(const RelationPtr&)>;
using ColumnSet = pool::set<ColumnId>;
using Substitution = pool::map<ColumnId, ExprPtr>;

/// Whether a walk could meet this node twice, and would then repeat its work below it.
inline bool is_worth_remembering(const ExprPtr& expr) {
  return expr.use_count() > 1 && expr->op != Op::Literal && expr->op != Op::Column;
}

/// Visits each node from the top, going below it only if `visitor` says so. Not into subqueries.
void visit(const ExprPtr& expr, const std::function<bool(const ExprPtr&)>& visitor);
/// Applies `rule` to each node, operands first. Not into subqueries.
ExprPtr rewrite(const ExprPtr& expr, const ExprRewrite& rule);
/// Replaces each topmost node for which `rule` gives something other than a null pointer.
ExprPtr replace(const ExprPtr& expr, const ExprRewrite& rule);

/// Applies `rule` to each relation of a FROM clause, sides first. Not into subqueries.
RelationPtr rewrite(const RelationPtr& relation, const RelationRewrite& rule);
/// The tables, subqueries and references of a FROM clause, from left to right.
Relations leaves(const RelationPtr& relation);
/// Calls `action` with each relation of a FROM clause, sides first.
void for_each_relation(const RelationPtr& relation, auto&& action) {
  if (!relation) return;
  for_each_relation(relation->left, action);
  for_each_relation(relation->right, action);
  action(relation);
}

/// Calls `action` with each place in a block that holds an expression, those in FROM apart.
void for_each_slot(auto& query, auto&& action) {
  for (auto& item : query.items) action(item.expr);
  if (query.where) action(query.where);
  for (auto& key : query.group_by) action(key);
  if (query.having) action(query.having);
  for (auto& key : query.order_by) action(key.expr);
}

/// Calls `action` with each whole expression of one block: its join conditions, items, WHERE, keys
/// and HAVING.
void for_each_expression(const Query& query, auto&& action) {
  for_each_relation(query.from, [&](const RelationPtr& relation) {
    if (relation->on) action(relation->on);
    if (relation->best_by) action(relation->best_by);
  });
  for_each_slot(query, action);
}
/// The same, as a list.
Exprs expressions_of(const Query& query);
/// Applies `change` to each of those.
QueryPtr map_expressions(const QueryPtr& query, const ExprRewrite& change);
RelationPtr map_expressions(const RelationPtr& from, const ExprRewrite& change);
/// Applies `rule` to each expression node of one block, operands first. It passes over those that
/// hold none of `needs`.
QueryPtr rewrite_block(const QueryPtr& query, const ExprRewrite& rule,
                       Contents needs = holds::anything);
/// Applies `change` to each query directly inside one block: operands and subqueries.
QueryPtr map_subqueries(const QueryPtr& query, const QueryRewrite& change);

/// The same node around another subquery.
ExprPtr with_query(const ExprPtr& expr, QueryPtr query);
RelationPtr with_query(const RelationPtr& relation, QueryPtr query);
/// The same block over another FROM.
QueryPtr with_from(const QueryPtr& query, RelationPtr from);

/// Applies `change` to each definition's query and to the result. What `change` defines is put
/// before the query that it was given.
void map_statements(Program& program, const QueryRewrite& change);
/// Applies `rule` to each block, innermost first.
QueryPtr rewrite_queries(const QueryPtr& query, const QueryRewrite& rule);
/// The same over a program. What `rule` defines is not itself rewritten.
void rewrite_queries(Program& program, const QueryRewrite& rule);
/// Applies `rule` to each expression node at any depth, operands first.
QueryPtr rewrite_expressions(const QueryPtr& query, const ExprRewrite& rule);
void rewrite_expressions(Program& program, const ExprRewrite& rule);
/// Visits each block at any depth, innermost first.
void visit_queries(const QueryPtr& query, const std::function<void(const Query&)>& visitor);
void visit_queries(const Program& program, const std::function<void(const Query&)>& visitor);

/// The operands of an AND, or the condition alone.
Exprs conjuncts(const ExprPtr& condition);

/// The columns that a FROM clause offers, in order.
ColumnIds provided_columns(const RelationPtr& relation);
ColumnSet columns_in(const RelationPtr& relation);
bool is_within(const ColumnSet& part, const ColumnSet& whole);
/// The columns used but not provided, at any depth. A query that has some is correlated.
ColumnSet free_columns(const ExprPtr& expr);
ColumnSet free_columns(const QueryPtr& query);
ColumnSet free_columns(const RelationPtr& relation);
/// Every column that one block's expressions and lateral subqueries take from outside themselves.
ColumnSet used_columns(const Query& query);

/// Replaces columns at any depth.
ExprPtr substitute(const ExprPtr& expr, const Substitution& values);
QueryPtr substitute(const QueryPtr& query, const Substitution& values);

/// A copy whose columns have new ids, so that it can stand beside the original. `renamed` gains
/// the new column for each old one.
RelationPtr fresh_copy(Program& program, const RelationPtr& relation, Substitution& renamed);

}  // namespace adql::bound
