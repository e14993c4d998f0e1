// Puts the dialect's SQL in place of each call, and types each literal that the engine would not.

#include <algorithm>
#include <limits>

#include "base/text.h"
#include "dialects/rewrites/rewrites.h"
#include "dialects/rewrites/values.h"

namespace adql::bound {
namespace {

/// A template that is only its operand leaves nothing to write.
ExprPtr without_bare_slot(ExprPtr expr) {
  const bool is_bare = expr->sql()->is_bare_slot && expr->args[0]->type != Type::Condition;
  if (is_bare) return expr->args[0];
  return expr;
}

ExprPtr instance(const Rewriting& rewriting, const Expr& call) {
  const FunctionId function = call.function();
  const Dialect::Spellings& spellings = rewriting.dialect.spellings(function);
  const auto* builtin = std::get_if<Call>(&call.detail);
  const SqlTemplate* chosen =
      (builtin && builtin->or_null ? spellings.or_null : spellings.plain).get();
  for (const auto& [extension, own] : spellings.by_extension) {
    if (own && std::ranges::count(rewriting.context.options.catalog.extensions, extension) > 0)
      chosen = own.get();
  }
  if (chosen == nullptr) rewriting.cannot_express(call.range, to_upper(function.name()));
  if (call.distinct() && !chosen->takes_distinct()) {
    rewriting.cannot_express(call.range, "DISTINCT in " + to_upper(function.name()));
  }
  return without_bare_slot(chosen->apply(call));
}

/// PostgreSQL and DuckDB test a repeated condition only once, even if it draws. So there each
/// draw after the first holds its own number, which leaves its value alone.
ExprPtr draw_instance(const Rewriting& rewriting, Expr call) {
  const auto& numbered = rewriting.dialect.spellings("numbered random").plain;
  if (!numbered || call.draw() == 0) return instance(rewriting, call);
  call.args = {integer(call.draw())};
  return numbered->apply(call);
}

/// With a slot for each key, after those of the arguments.
std::string over_clause(const Dialect& dialect, const WindowCall& call) {
  std::size_t next = call.arguments.size();
  const auto slot = [&] { return "{" + std::to_string(next++) + "}"; };
  std::vector<std::string> partition(call.partition.size());
  std::ranges::generate(partition, slot);
  std::vector<std::string> order;
  for (const SortKey& key : call.order)
    order.push_back(slot() + dialect.sort_direction(key.descending, key.nulls_first));
  if (order.empty() && dialect.has("any order") &&
      (call.frame || !call.function.traits().aggregate))
    order.push_back(dialect.spellings("any order").plain->source());
  // Constant keys have been dropped, but MariaDB demands one for these.
  if (order.empty() && call.function.is_one_of({"rank", "dense_rank", "lag", "lead"}))
    order.emplace_back("NULL");

  std::vector<std::string> parts;
  if (!partition.empty()) parts.push_back("PARTITION BY " + adql::join(partition, ", "));
  if (!order.empty()) parts.push_back("ORDER BY " + adql::join(order, ", "));
  if (call.frame) parts.push_back(frame_clause(*call.frame));
  return " OVER (" + adql::join(parts, " ") + ")";
}

ExprPtr window_instance(const Rewriting& rewriting, const Expr& window) {
  const Dialect& dialect = rewriting.dialect;
  WindowCall call = window_call(window);
  if (call.function == "row counter") {
    if (!dialect.target.window_functions)
      return instance(rewriting, {Op::Function, call.type, {}, Call{call.function}});
    call.function = "row_number";
  }
  const auto& own = dialect.spellings(call.function).plain;
  if (!dialect.target.window_functions || !own || !own->takes_window())
    rewriting.cannot_express(window.range, to_upper(call.function.name()) + " over a window");
  Exprs operands = window.args;
  for (ExprPtr& operand : operands) {
    if (operand->op == Op::Ordering) operand = operand->args[0];
  }
  return SqlTemplate::cached(replace_all(own->source(), "{over}", over_clause(dialect, call)))
      .apply({.op = Op::Function,
              .type = call.type,
              .args = std::move(operands),
              .detail = Call{call.function},
              .range = window.range});
}

ExprPtr user_function(const Rewriting& rewriting, const Expr& call) {
  for (const UserFunction& declared : rewriting.context.options.catalog.functions) {
    const std::string* found = rewriting.dialect.template_of(declared);
    if (found != nullptr && declared.parameters.size() == call.args.size() &&
        equal_ignoring_case(declared.name, call.user_function())) {
      return without_bare_slot(SqlTemplate::cached(*found).apply(call));
    }
  }
  return SqlTemplate::cached(call.user_function() + "({*, })").apply(call);
}

/// A literal as it must be written where nothing beside it gives it its type.
ExprPtr typed_literal(const Rewriting& rewriting, const ExprPtr& value) {
  const Dialect& dialect = rewriting.dialect;
  if (value->op != Op::Literal) return value;
  if (adql::is_null(value->value())) {
    const bool widens = is_integer(value->type) && !dialect.type_names.contains(value->type);
    const Type type = widens ? Type::BigInt : value->type;
    const bool typed = dialect.typed_nulls && dialect.type_names.contains(type);
    return typed ? plain_cast(dialect, value, type) : value;
  }
  const auto* whole = std::get_if<std::int64_t>(&value->value());
  const FunctionId name = whole != nullptr ? FunctionId("bigint literal") : "double literal";
  const bool plain = whole != nullptr ? std::abs(static_cast<double>(*whole)) <=
                                            std::numeric_limits<std::int32_t>::max()
                                      : !is_floating(value->type);
  if (plain || !dialect.has(name)) return value;
  return instance(rewriting, {Op::Function, value->type, {value}, Call{name}});
}

ExprPtr with_typed_literals(const Rewriting& rewriting, const ExprPtr& expr) {
  const auto is_literal = [](const ExprPtr& operand) { return operand->op == Op::Literal; };
  if (std::ranges::none_of(expr->args, is_literal)) return expr;
  const bool all_literal = std::ranges::all_of(expr->args, is_literal);
  // PostgreSQL would round a list to the REAL that is sought in it.
  const bool needs_types =
      all_literal || (expr->op == Op::InList && expr->args[0]->type == Type::Real);
  if (expr->type == Type::Condition && expr->op != Op::Function && !needs_types) return expr;
  if (expr->function() == "cast") return expr;
  const bool beside_double = std::ranges::any_of(expr->args, [&](const ExprPtr& operand) {
    return operand->type == Type::Double && !is_literal(operand);
  });
  Exprs operands = expr->args;
  for (ExprPtr& operand : operands) {
    if (operand->type != Type::Double || !beside_double)
      operand = typed_literal(rewriting, operand);
  }
  return with_args(expr, std::move(operands));
}

/// Without a cast, an engine would guess the type from the first use, or compute with 0.1 in
/// decimals.
ExprPtr typed_parameter(const Dialect& dialect, const ExprPtr& parameter) {
  const bool casts = parameter->type == Type::Text ? dialect.casts_text_parameters
                                                   : dialect.type_names.contains(parameter->type);
  return casts ? plain_cast(dialect, parameter, parameter->type) : parameter;
}

ExprPtr apply_template(const Rewriting& rewriting, const ExprPtr& given) {
  ExprPtr expr = with_typed_literals(rewriting, given);
  switch (expr->op) {
    case Op::Function:
    case Op::Aggregate: return instance(rewriting, *expr);
    case Op::Random: return draw_instance(rewriting, *expr);
    case Op::UserFunction: return user_function(rewriting, *expr);
    case Op::Parameter: return typed_parameter(rewriting.dialect, expr);
    case Op::Sql: return without_bare_slot(std::move(expr));
    case Op::Window: return window_instance(rewriting, *expr);
    default: return expr;
  }
}

}  // namespace

QueryPtr templates(Rewriting& rewriting, const QueryPtr& query) {
  QueryPtr filled =
      rewrite_block(query, [&](const ExprPtr& expr) { return apply_template(rewriting, expr); });
  const auto is_literal = [](const Item& item) { return item.expr->op == Op::Literal; };
  if (std::ranges::none_of(filled->items, is_literal)) return filled;
  Query copy = *filled;
  for (Item& item : copy.items) item.expr = typed_literal(rewriting, item.expr);
  return make(std::move(copy));
}

}  // namespace adql::bound
