#include <algorithm>

#include "base/text.h"
#include "dialects/plain_adql/plain_adql.h"

namespace adql::bound {
namespace {

bool is_widening(const ExprPtr& expr) {
  if (expr->op != Op::Cast) return false;
  const Type from = expr->args[0]->type;
  return (is_numeric(from) && (expr->type >= Type::Double && expr->type <= Type::Number)) ||
         (is_integer(from) && is_integer(expr->type) && from < expr->type);
}

/// The binder made these explicit. A service makes them itself, and wants bare columns in a POINT.
ExprPtr without_implied_casts(const ExprPtr& expr) {
  Exprs operands = expr->args;
  for (ExprPtr& operand : operands) {
    if (is_widening(operand)) operand = operand->args[0];
  }
  const bool arithmetic = expr->op >= Op::Add && expr->op <= Op::Negate;
  const auto floats = [](const ExprPtr& operand) { return is_floating(operand->type); };
  if (arithmetic && is_floating(expr->type) && std::ranges::none_of(operands, floats)) {
    operands[0] = operation(Op::Multiply, Type::Double, {operands[0], number(1)});
  }
  return with_args(expr, std::move(operands));
}

ExprPtr standard_cast(const Rewriting& rewriting, const ExprPtr& cast) {
  const ExprPtr& value = cast->args[0];
  if (is_widening(cast) && (cast->type != Type::Double || value->type == Type::Real)) return value;
  if (is_widening(cast) && !service_has(rewriting, "cast")) {
    return operation(Op::Multiply, Type::Double, {value, number(1)});
  }
  require_feature(rewriting, "cast", cast->range);
  if (cast->type == Type::Boolean) rewriting.cannot_express(cast->range, "a boolean");
  std::string type(cast->type == Type::Text ? "VARCHAR" : to_string(cast->type));
  if (const auto length = cast->length()) {
    type += "(" + std::to_string(*length) + ")";
  }
  return sql("CAST({0} AS " + type + ")", cast->type, {value});
}

/// RegTAP's functions are built in here, but a service has to declare them.
ExprPtr service_function(const Rewriting& rewriting, const ExprPtr& call) {
  const std::string name(call->function().name());
  const auto is_it = [&](const UserFunction& f) { return equal_ignoring_case(f.name, name); };
  if (std::ranges::none_of(rewriting.context.options.catalog.functions, is_it)) {
    require_feature(rewriting, name, call->range);
  }
  if (call->distinct()) rewriting.cannot_express(call->range, "DISTINCT in " + name);
  return call->op == Op::Function ? sql(name + "({*, })", call->type, call->args) : call;
}

ExprPtr case_blind_like(const Rewriting& rewriting, const ExprPtr& like) {
  if (service_has(rewriting, "ilike")) return function("ilike", Type::Condition, like->args);
  require_feature(rewriting, "lower", like->range);
  const auto lowered = [](const ExprPtr& text) { return function("lower", Type::Text, {text}); };
  return function("like", Type::Condition, {lowered(like->args[0]), lowered(like->args[1])});
}

ExprPtr standard_value(const Rewriting& rewriting, const ExprPtr& expr, SourceRange block) {
  const SourceRange range = expr->range.line != 0 ? expr->range : block;
  switch (expr->op) {
    case Op::Cast: return standard_cast(rewriting, expr);
    case Op::Like: return function("like", Type::Condition, expr->args);
    case Op::ILike: return case_blind_like(rewriting, expr);
    case Op::Subquery: rewriting.cannot_express(range, "a subquery as a value");
    case Op::Window:
      rewriting.cannot_express(range, expr->function() == "row counter"
                                          ? "a match that needs temporary tables"
                                          : "a window");
    case Op::Case:
      if (service_has(rewriting, "case")) return expr;
      rewriting.cannot_express(range, "CASE, or a value that needs one, outside a condition");
    case Op::Literal:
      if (adql::is_null(expr->value()) && !service_has(rewriting, "adql-2.1")) {
        rewriting.cannot_express(range, "NULL in ADQL 2.0");
      }
      return expr;
    case Op::Aggregate:
      if (expr->args.empty()) return aggregate("count rows", expr->type, {});
      [[fallthrough]];
    case Op::Function:
      if (expr->function() == "lower" || expr->function() == "upper")
        require_feature(rewriting, std::string(expr->function().name()), range);
      return expr->function().info().origin == Origin::Ivoa ? service_function(rewriting, expr)
                                                            : expr;
    default: return expr;
  }
}

}  // namespace

QueryPtr standard_values(Rewriting& rewriting, const QueryPtr& query) {
  return rewrite_block(rewrite_block(query, without_implied_casts), [&](const ExprPtr& expr) {
    return standard_value(rewriting, expr, query->range);
  });
}

}  // namespace adql::bound
