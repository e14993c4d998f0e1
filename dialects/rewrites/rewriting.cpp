#include "dialects/rewrites/rewriting.h"

#include <algorithm>
#include <utility>

namespace adql::bound {

void Rewriting::cannot_express(SourceRange range, const std::string& what,
                               const std::string& hint) const {
  throw Error("cannot-express"_code, range,
              "the " + dialect.name + " dialect cannot express " + what, hint);
}

void Rewriting::needs_schema(const ExprPtr& expr, const std::string& why) const {
  const Exprs columns = find_all({expr}, [](const ExprPtr& e) { return e->op == Op::Column; });
  std::string what = "the types";
  if (!columns.empty()) {
    what = is_wildcard(columns[0])
               ? "the columns behind *"
               : "the type of " + program.info(columns[0]->column()).column.name;
  }
  throw Error("needs-schema"_code, expr->range,
              "the " + dialect.name + " dialect must know " + what + " " + why,
              "give --schema or --db");
}

void Rewriting::note_unknown_type() const {
  context.diagnostics.note("unknown-types"_code, {},
                           "this SQL is written to be right whatever the columns' types",
                           "--schema or --db gives plainer SQL");
}

bool Rewriting::is_wildcard(const ExprPtr& expr) const {
  return expr->op == Op::Column && program.info(expr->column()).wildcard;
}

void Rewriting::require_known_columns(const Query& query, const std::string& why) const {
  for (const QueryPtr& operand : query.operands) require_known_columns(*operand, why);
  for (const Item& item : query.items) {
    if (is_wildcard(item.expr)) needs_schema(item.expr, why);
  }
}

bool is_correlated(const QueryPtr& query) {
  return !free_columns(query).empty();
}

bool is_constant(const ExprPtr& expr) {
  return !expr->has_column && !expr->has_aggregate && !expr->has_subquery && !expr->is_random;
}

bool draws_for_each_row(const ExprPtr& expr) {
  return expr->is_random &&
         !find_all({expr}, [](const ExprPtr& node) { return node->op == Op::Random; }).empty();
}

bool is_of(const RelationPtr& rows, const ExprPtr& value) {
  return value->has_column && is_within(free_columns(value), columns_in(rows));
}

std::optional<ColumnIds> columns_in_use(const Program& program, const RelationPtr& rows,
                                        const ColumnSet& used) {
  ColumnIds columns = provided_columns(rows);
  std::erase_if(columns, [&](ColumnId id) { return !used.contains(id); });
  if (std::ranges::any_of(columns, [&](ColumnId id) { return program.info(id).wildcard; }))
    return std::nullopt;
  return columns;
}

Exprs find_all(const Exprs& exprs, const std::function<bool(const ExprPtr&)>& wanted) {
  Exprs found;
  for (const ExprPtr& expr : exprs) {
    visit(expr, [&](const ExprPtr& node) {
      if (!wanted(node)) return true;
      if (!contains(found, node)) found.push_back(node);
      return false;
    });
  }
  return found;
}

Exprs outputs_of(const Query& query) {
  Exprs outputs;
  for (const Item& item : query.items) outputs.push_back(item.expr);
  if (query.having) outputs.push_back(query.having);
  for (const SortKey& key : query.order_by) outputs.push_back(key.expr);
  return outputs;
}

void replace_in_outputs(Query& query, const ExprRewrite& rule) {
  for (Item& item : query.items) item.expr = replace(item.expr, rule);
  query.having = replace(query.having, rule);
  for (SortKey& key : query.order_by) key.expr = replace(key.expr, rule);
}

ExprPtr failure(const std::string& message, const ExprPtr& value) {
  return function("fail", Type::Integer, {text(message), value});
}

}  // namespace adql::bound
