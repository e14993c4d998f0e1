// Puts NULLs where ADQL has them, and keeps out of ORDER BY what the engine refuses there.

#include <algorithm>

#include "dialects/rewrites/reshape.h"
#include "dialects/rewrites/rewrites.h"
#include "dialects/rewrites/text_keys.h"

namespace adql::bound {
namespace {

/// Operands divide the `room`, since subqueries may each use a column twice.
bool is_never_null(const Program& program, const ExprPtr& value, const RelationPtr& from,
                   std::uint64_t room = 1'000);

bool is_never_null(const Program& program, ColumnId id, const RelationPtr& relation,
                   std::uint64_t room) {
  if (!relation) return false;
  if (relation->kind == Relation::Kind::Join) {
    const JoinKind kind = relation->join;
    return ((kind == JoinKind::Inner || kind == JoinKind::Left) &&
            is_never_null(program, id, relation->left, room)) ||
           ((kind == JoinKind::Inner || kind == JoinKind::Right) &&
            is_never_null(program, id, relation->right, room));
  }
  const auto found = std::ranges::find(relation->columns, id);
  if (found == relation->columns.end()) return false;
  if (relation->table) return !program.info(id).column.nullable;
  const Query& source =
      relation->query ? *relation->query : *program.definition(relation->definition).query;
  const auto position = static_cast<std::size_t>(found - relation->columns.begin());
  return position < source.items.size() &&
         is_never_null(program, source.items[position].expr, source.from, room);
}

bool is_never_null(const Program& program, const ExprPtr& value, const RelationPtr& from,
                   std::uint64_t room) {
  switch (value->op) {
    case Op::Literal: return !adql::is_null(value->value());
    case Op::Column: return is_never_null(program, value->column(), from, room);
    case Op::Random: return true;
    case Op::Window:
    case Op::Aggregate:
      return value->function().is_one_of(
          {"count", "row counter", "row_number", "rank", "dense_rank", "ntile"});
    case Op::Add:
    case Op::Subtract:
    case Op::Multiply:
    case Op::Negate:
      return value->size < std::min<std::uint64_t>(32, room) &&
             std::ranges::all_of(value->args, [&](const ExprPtr& operand) {
               return is_never_null(program, operand, from, room / value->args.size());
             });
    default: return false;
  }
}

ExprPtr null_rank(const ExprPtr& value) {
  return function("null rank", Type::Integer, {value});
}

bool needs_null_rank(const Dialect& dialect, const SortKey& key) {
  return !dialect.nulls_clause && key.nulls_first != dialect.sorts_nulls_first(key.descending);
}

using SortKeys = pool::vector<SortKey>;

/// A constant would be taken for a position, and SQL Server refuses a repeat.
SortKeys without_idle_keys(const Rewriting& rewriting, SortKeys keys, const RelationPtr& from) {
  Exprs seen;
  for (SortKey& key : std::exchange(keys, {})) {
    if (is_constant(key.expr) || contains(seen, key.expr)) continue;
    seen.push_back(key.expr);
    // The engine's own order is the one that an index serves.
    if (is_never_null(rewriting.program, key.expr, from)) {
      key.nulls_first = rewriting.dialect.sorts_nulls_first(key.descending);
    }
    keys.push_back(std::move(key));
  }
  return keys;
}

SortKeys with_null_ranks(const Dialect& dialect, SortKeys keys) {
  for (SortKey& key : std::exchange(keys, {})) {
    if (needs_null_rank(dialect, key))
      keys.push_back({.expr = null_rank(key.expr), .descending = key.nulls_first});
    keys.push_back(std::move(key));
  }
  return keys;
}

QueryPtr with_window_keys(const Rewriting& rewriting, const QueryPtr& query) {
  if (!has_windows(*query)) return query;
  return rewrite_block(query, [&](const ExprPtr& expr) {
    if (expr->op != Op::Window) return expr;
    WindowCall call = window_call(*expr);
    std::erase_if(call.partition, is_constant);
    call.order =
        with_null_ranks(rewriting.dialect, without_idle_keys(rewriting, call.order, query->from));
    return call.expr();
  });
}

}  // namespace

QueryPtr sort_keys(Rewriting& rewriting, const QueryPtr& given) {
  const Dialect& dialect = rewriting.dialect;
  QueryPtr query = with_window_keys(rewriting, given);
  if (query->order_by.empty()) return query;
  Query result = *query;
  result.order_by = without_idle_keys(rewriting, result.order_by, result.from);

  // With DISTINCT, engines sort only by the items themselves.
  const auto is_changed = [&](const SortKey& key) {
    return needs_null_rank(dialect, key) ||
           TextKeys(rewriting).is_inexact(key.expr, TextKeys::Purpose::Order);
  };
  if (result.distinct && std::ranges::any_of(result.order_by, is_changed)) {
    result = has_wildcard(rewriting.program, result) || is_grouped(result)
                 ? order_outside(rewriting.program, result)
                 : distinct_as_grouping(rewriting, result);
  }

  const auto subquery_keys = [&] {
    Exprs keys;
    for (const SortKey& key : result.order_by) {
      if (key.expr->has_subquery) keys.push_back(key.expr);
    }
    return keys;
  };
  if (!dialect.subqueries_in_order_by && !subquery_keys().empty()) {
    if (is_grouped(result)) result = split_grouping(rewriting.program, result);
    if (!subquery_keys().empty()) result = compute_first(rewriting, result, subquery_keys());
  }

  result.order_by = with_null_ranks(dialect, result.order_by);
  return make(std::move(result));
}

}  // namespace adql::bound
