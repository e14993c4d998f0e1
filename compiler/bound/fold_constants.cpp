#include "compiler/bound/fold_constants.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "compiler/bound/build.h"
#include "compiler/bound/walk.h"

namespace adql {
namespace {

using bound::Expr;
using bound::ExprPtr;
using bound::Exprs;
using bound::Op;

/// Nothing means that the value is not to be computed here.
using Folded = std::optional<Value>;

bool is_literal(const ExprPtr& expr) {
  return expr->op == Op::Literal;
}

Folded finite_or_null(double value) {
  if (std::isnan(value)) return Value{};
  return std::isinf(value) ? Folded{} : Value(value);
}

Folded fold_integers(const Expr& expr, std::int64_t a, std::int64_t b) {
  std::int64_t result = 0;
  const bool is_mod = expr.function() == "mod";
  if (expr.op == Op::Divide || is_mod) {
    if (b == 0) return Value{};
    if (b == -1 && a == std::numeric_limits<std::int64_t>::min()) return {};
    return is_mod ? a % b : a / b;
  }
  bool failed = true;
  if (expr.op == Op::Add) failed = __builtin_add_overflow(a, b, &result);
  if (expr.op == Op::Subtract) failed = __builtin_sub_overflow(a, b, &result);
  if (expr.op == Op::Multiply) failed = __builtin_mul_overflow(a, b, &result);
  if (expr.op == Op::Negate) failed = __builtin_sub_overflow(0, a, &result);
  return failed ? Folded{} : Value(result);
}

Folded fold_call(FunctionId function, double a, double b) {
  const auto compute = function.traits().fold;
  return compute != nullptr ? finite_or_null(compute(a, b)) : Folded{};
}

Folded fold_doubles(const Expr& expr, double a, double b) {
  switch (expr.op) {
    case Op::Add: return finite_or_null(a + b);
    case Op::Subtract: return finite_or_null(a - b);
    case Op::Multiply: return finite_or_null(a * b);
    case Op::Divide: return b == 0 ? Value{} : finite_or_null(a / b);
    case Op::Negate: return -a;
    case Op::Cast: return a;
    case Op::Function: return fold_call(expr.function(), a, b);
    default: return {};
  }
}

Folded fold_comparison(Op op, const Value& a, const Value& b) {
  if (a.index() != b.index()) return {};
  const auto as_value = [](bool holds) { return Value(std::int64_t{holds ? 1 : 0}); };
  switch (op) {
    case Op::Equal: return as_value(a == b);
    case Op::NotEqual: return as_value(a != b);
    case Op::Less: return as_value(a < b);
    case Op::LessEqual: return as_value(a <= b);
    case Op::Greater: return as_value(a > b);
    case Op::GreaterEqual: return as_value(a >= b);
    default: return {};
  }
}

/// For a node with one or two operands, all literals.
Folded fold_literals(const Expr& expr) {
  const ExprPtr& a = expr.args.front();
  const ExprPtr& b = expr.args.back();
  const bool any_null = is_null(a->value()) || is_null(b->value());
  if (expr.op == Op::IsNull) return std::int64_t{any_null ? 1 : 0};
  const bool is_operator = (expr.op >= Op::Add && expr.op <= Op::GreaterEqual) ||
                           expr.op == Op::Not || expr.op == Op::Cast;
  if (any_null) return is_operator ? Value{} : Folded{};

  if (expr.op == Op::Not) return 1 - std::get<std::int64_t>(a->value());
  if (expr.type == Type::Condition) return fold_comparison(expr.op, a->value(), b->value());
  if (expr.op == Op::Cast && a->type == Type::Condition) return a->value();
  if (is_integer(expr.type) && is_integer(a->type) && is_integer(b->type)) {
    if (expr.op == Op::Cast && expr.type > a->type) return a->value();
    const auto* x = std::get_if<std::int64_t>(&a->value());
    const auto* y = std::get_if<std::int64_t>(&b->value());
    return x != nullptr && y != nullptr ? fold_integers(expr, *x, *y) : Folded{};
  }
  const auto x = bound::constant_number(a);
  const auto y = bound::constant_number(b);
  return expr.type == Type::Double && x && y ? fold_doubles(expr, *x, *y) : Folded{};
}

ExprPtr fold_connective(const ExprPtr& expr) {
  const bool neutral = expr->op == Op::And;
  Exprs kept;
  for (const ExprPtr& operand : expr->args) {
    // Dropping an aggregate could turn one group into many rows.
    if (is_truth(operand, !neutral) && !expr->has_aggregate) return operand;
    if (!is_truth(operand, neutral)) kept.push_back(operand);
  }
  if (kept.size() < 2) return kept.empty() ? bound::truth(neutral) : kept.front();
  return bound::with_args(expr, std::move(kept));
}

/// T-SQL refuses a CASE whose results are all NULL, and geometry wants its constants plain.
ExprPtr fold_case(const ExprPtr& expr) {
  if (expr->has_aggregate) return expr;
  const Exprs& args = expr->args;
  Exprs kept;
  ExprPtr otherwise = args.size() % 2 == 1 ? args.back() : nullptr;
  for (std::size_t i = 0; i + 1 < args.size(); i += 2) {
    if (is_truth(args[i], true)) {
      otherwise = args[i + 1];
      break;
    }
    if (!is_literal(args[i])) kept.insert(kept.end(), {args[i], args[i + 1]});
  }
  if (kept.empty() && !otherwise) return bound::null(expr->type);
  if (kept.empty()) return otherwise->type == expr->type ? otherwise : expr;
  if (otherwise) kept.push_back(otherwise);
  return bound::with_args(expr, std::move(kept));
}

ExprPtr fold_node(const ExprPtr& expr) {
  if (expr->op == Op::And || expr->op == Op::Or) return fold_connective(expr);
  if (expr->op == Op::Case) return fold_case(expr);
  const Exprs& args = expr->args;
  if (args.empty() || args.size() > 2 || expr->op == Op::Aggregate || expr->query() ||
      !std::all_of(args.begin(), args.end(), is_literal)) {
    return expr;
  }
  Folded value = fold_literals(*expr);
  if (!value) return expr;
  return bound::make(Expr{.type = expr->type, .detail = std::move(*value), .range = expr->range});
}

}  // namespace

ExprPtr fold(const ExprPtr& expr) {
  return bound::rewrite(expr, fold_node);
}

bool fold_constants(bound::Program& program) {
  bool changed = false;
  bound::rewrite_queries(program, [&](const bound::QueryPtr& block) {
    bound::QueryPtr folded = bound::rewrite_block(block, fold_node);
    if (is_truth(folded->where, true)) {
      bound::Query unfiltered = *folded;
      unfiltered.where = nullptr;
      folded = bound::make(std::move(unfiltered));
    }
    changed |= folded != block;
    return folded;
  });
  return changed;
}

}  // namespace adql
