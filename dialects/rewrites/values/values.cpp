// Gives every operator, function and cast its ADQL meaning.

#include "dialects/rewrites/values.h"

#include <algorithm>

#include "dialects/rewrites/rewrites.h"

namespace adql::bound {
namespace {

ExprPtr lower_literal(const Rewriting& rewriting, const ExprPtr& literal) {
  const auto* characters = std::get_if<std::string>(&literal->value());
  if (characters == nullptr) return literal;
  if (characters->find('\0') != std::string::npos) {
    rewriting.cannot_express(literal->range, "text with a zero byte in it");
  }
  if (literal->type != Type::Timestamp) return literal;
  return function("timestamp literal", Type::Timestamp, {text(*characters)});
}

/// GREATEST or LEAST by pairs, in a balanced tree.
ExprPtr pairwise_extreme(Op better, Exprs operands, bool no_nulls) {
  while (operands.size() > 1) {
    Exprs winners;
    for (std::size_t i = 0; i + 1 < operands.size(); i += 2) {
      const ExprPtr& a = operands[i];
      const ExprPtr& b = operands[i + 1];
      const bool known = no_nulls || b->op == Op::Literal;
      winners.push_back(
          choose(any_of({compare(better, a, b), known ? nullptr : is_null(b)}), a, b));
    }
    if (operands.size() % 2 == 1) winners.push_back(operands.back());
    operands = std::move(winners);
  }
  return operands.front();
}

ExprPtr lower_extreme(const Dialect& dialect, const ExprPtr& call) {
  Exprs operands = call->args;
  const auto is_literal = [](const ExprPtr& operand) { return operand->op == Op::Literal; };
  std::erase_if(operands,
                [&](const ExprPtr& e) { return is_literal(e) && adql::is_null(e->value()); });
  if (operands.size() < 2) return operands.empty() ? call->args.front() : operands.front();
  if (dialect.has(call->function())) return call;
  if (!dialect.spellings(call->function()).or_null) {
    const Op better = call->function() == "greatest" ? Op::GreaterEqual : Op::LessEqual;
    return pairwise_extreme(better, operands, call->in_domain);
  }
  if (!call->in_domain) {
    // Any operand that is there can stand in for one that is not.
    const auto literal = std::ranges::find_if(operands, is_literal);
    const ExprPtr stand_in =
        literal != operands.end() ? *literal : function("coalesce", call->type, operands);
    const Exprs given = operands;
    for (std::size_t i = 0; i < given.size(); ++i) {
      if (is_literal(given[i])) continue;
      const ExprPtr& other = given.size() == 2 ? given[1 - i] : stand_in;
      operands[i] = function("coalesce", call->type, {given[i], other});
    }
  }
  return function_or_null(call->function(), call->type, operands);
}

/// Also over a window, whose keys follow the argument.
ExprPtr lower_aggregate(const Rewriting& rewriting, const ExprPtr& call) {
  const bool has_argument =
      call->op == Op::Window ? call->window().arguments > 0 : !call->args.empty();
  if (call->function() == "count" && !has_argument) return with_function(call, "count rows");
  if (call->function() != "sum") return call;
  Exprs args = call->args;
  ExprPtr& operand = args.front();
  if (is_integer(operand->type)) return with_function(call, "sum integers");
  if (operand->type == Type::Double && rewriting.dialect.has("sum doubles"))
    return with_function(call, "sum doubles");
  if (operand->type == Type::Double || operand->type == Type::Decimal) return call;
  operand = operand->type == Type::Real ? plain_cast(rewriting.dialect, operand, Type::Double)
                                        : widened(rewriting, operand);
  return with_args(call, std::move(args));
}

/// Not every engine takes `x = NULL` to be unknown.
ExprPtr without_bare_nulls(const ExprPtr& comparison) {
  Exprs operands = comparison->args;
  for (ExprPtr& operand : operands) {
    if (operand->op == Op::Literal && adql::is_null(operand->value())) return null(Type::Condition);
  }
  return comparison;
}

/// The name in Dialect::settings of what this node's meaning may depend on.
const char* setting_for(const ExprPtr& expr) {
  if (expr->op == Op::Column && expr->type == Type::Timestamp) return "timestamp";
  if (is_call(expr, "sort check")) return "sort check";
  const bool tests_equality = expr->op == Op::Equal || expr->op == Op::NotEqual ||
                              expr->op == Op::InList || expr->op == Op::InQuery ||
                              is_call(expr, "nullif");
  return tests_equality ? "equality" : nullptr;
}

ExprPtr lower_value(const Rewriting& rewriting, const ExprPtr& expr) {
  switch (expr->op) {
    case Op::Column: return expr;
    case Op::Literal: return lower_literal(rewriting, expr);
    case Op::Cast: return lower_cast(rewriting, expr);
    case Op::Window:
    case Op::Aggregate: return lower_aggregate(rewriting, expr);
    case Op::Equal:
    case Op::NotEqual: return without_bare_nulls(expr);
    default: break;
  }
  if (ExprPtr result = lower_arithmetic(rewriting, expr)) return result;
  if (ExprPtr result = lower_text(rewriting, expr)) return result;
  if (expr->op != Op::Function) return expr;
  if (ExprPtr result = lower_times(rewriting.dialect, expr)) return result;
  if (expr->function() == "cast") return plain_cast(rewriting.dialect, expr->args[0], expr->type);
  if (expr->function() == "greatest" || expr->function() == "least") {
    return lower_extreme(rewriting.dialect, expr);
  }
  if (expr->function() == "coalesce" && expr->args.size() == 1) return expr->args.front();
  if (expr->function() == "nullif" && expr->type == Type::Timestamp &&
      rewriting.dialect.has("nullif timestamps")) {
    return with_function(expr, "nullif timestamps");
  }
  return lower_maths(rewriting, expr);
}

}  // namespace

QueryPtr values(Rewriting& rewriting, const QueryPtr& query) {
  const Dialect& dialect = rewriting.dialect;
  const bool has_blobs = dialect.has("huge literal");
  return rewrite_block(query, [&](const ExprPtr& expr) {
    const char* setting = dialect.settings.empty() ? nullptr : setting_for(expr);
    if (setting != nullptr && dialect.settings.contains(setting))
      rewriting.settings.insert(setting);
    return lower_value(rewriting, has_blobs ? with_huge_as_blobs(expr) : expr);
  });
}

}  // namespace adql::bound
