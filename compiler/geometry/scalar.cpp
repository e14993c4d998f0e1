#include "compiler/geometry/scalar.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>

#include "compiler/bound/build.h"
#include "compiler/bound/fold_constants.h"
#include "compiler/bound/walk.h"

namespace adql::geometry {
namespace {

using bound::ExprPtr;
using bound::Op;

Scalar call(FunctionId name, const Scalar& x, double (*now)(double)) {
  return x.is_constant() ? now(x.value()) : Scalar::per_row(bound::maths(name, {x.expr()}));
}

Scalar balanced_sum(std::span<const Scalar> terms) {
  if (terms.size() <= 1) return terms.empty() ? 0 : terms[0];
  const std::size_t half = (terms.size() + 1) / 2;
  return balanced_sum(terms.first(half)) + balanced_sum(terms.subspan(half));
}

Scalar extreme(FunctionId name, double sign, const pool::vector<Scalar>& values) {
  std::optional<double> best;
  bound::Exprs operands;
  for (const Scalar& value : values) {
    if (!value.is_constant()) {
      operands.push_back(value.expr());
    } else if (!best || sign * value.value() > sign * *best) {
      best = value.value();
    }
  }
  if (operands.empty()) return best.value_or(0);
  if (best) operands.push_back(bound::number(*best));
  return Scalar::per_row(operands.size() == 1 ? operands[0] : bound::maths(name, operands));
}

Truth comparison(Op op, const Scalar& a, const Scalar& b, bool if_constant) {
  if (a.is_constant() && b.is_constant()) return if_constant;
  return Truth(bound::compare(op, a.expr(), b.expr()));
}

/// AND is decided by a false operand, OR by a true one.
Truth connect(const pool::vector<Truth>& conditions, bool decisive) {
  bound::Exprs operands;
  for (const Truth& condition : conditions) {
    if (condition.is(decisive)) return decisive;
    if (!condition.is_constant()) operands.push_back(condition.expr());
  }
  if (operands.empty()) return !decisive;
  return Truth(decisive ? bound::any_of(operands) : bound::all_of(operands));
}

}  // namespace

Scalar::Scalar(const ExprPtr& expr) {
  if (const std::optional<double> constant =
          bound::constant_number(expr->has_column ? expr : fold(expr))) {
    value_ = *constant;
  } else {
    expr_ = bound::cast(expr, Type::Double);
  }
}

Scalar Scalar::per_row(ExprPtr expr) {
  Scalar result;
  result.expr_ = std::move(expr);
  return result;
}

ExprPtr Scalar::expr() const {
  return expr_ ? expr_ : bound::number(value_ + 0.0);  // The sum turns -0 into 0.
}

ExprPtr Truth::expr() const {
  return expr_ ? expr_ : bound::truth(value_);
}

Scalar operator+(const Scalar& a, const Scalar& b) {
  if (a.is_constant() && b.is_constant()) return a.value() + b.value();
  if (a.is(0)) return b;
  if (b.is(0)) return a;
  return Scalar::per_row(a.expr() + b.expr());
}

Scalar operator-(const Scalar& a, const Scalar& b) {
  if (b.is_constant() && (a.is_constant() || b.value() <= 0)) return a + -b.value();
  if (a.is(0)) return -b;
  return Scalar::per_row(a.expr() - b.expr());
}

Scalar operator*(const Scalar& a, const Scalar& b) {
  if (a.is_constant() && b.is_constant()) return a.value() * b.value();
  if (a.is(0) || b.is(0)) return 0;
  if (a.is(1)) return b;
  if (b.is(1)) return a;
  return Scalar::per_row(a.expr() * b.expr());
}

Scalar operator/(const Scalar& a, const Scalar& b) {
  if (a.is_constant() && b.is_constant()) return a.value() / b.value();
  if (a.is(0) || b.is(1)) return a;
  return Scalar::per_row(a.expr() / b.expr());
}

Scalar operator-(const Scalar& a) {
  return a.is_constant() ? -a.value() : Scalar::per_row(-a.expr());
}

Scalar sum(const pool::vector<Scalar>& terms) {
  return balanced_sum(terms);
}

Scalar square(const Scalar& x) {
  if (x.is_constant()) return x * x;
  return Scalar::per_row(bound::maths("power", {x.expr(), bound::number(2)}));
}

Scalar root(const Scalar& x) {
  return call("sqrt", x, [](double v) { return std::sqrt(v); });
}

Scalar magnitude(const Scalar& x) {
  return call("abs", x, [](double v) { return std::abs(v); });
}

Scalar least(const pool::vector<Scalar>& values) {
  return extreme("least", -1, values);
}

Scalar greatest(const pool::vector<Scalar>& values) {
  return extreme("greatest", 1, values);
}

Scalar sine(const Scalar& angle) {
  return call("sin", angle, [](double v) { return std::sin(v); });
}

Scalar cosine(const Scalar& angle) {
  return call("cos", angle, [](double v) { return std::cos(v); });
}

Scalar angle_of(const Scalar& y, const Scalar& x) {
  if (y.is_constant() && x.is_constant()) return std::atan2(y.value(), x.value());
  return Scalar::per_row(bound::maths("atan2", {y.expr(), x.expr()}));
}

Scalar radians(const Scalar& degrees) {
  return call("radians", degrees, [](double v) { return v * (std::numbers::pi / 180); });
}

Scalar degrees(const Scalar& radians) {
  return call("degrees", radians, [](double v) { return v / (std::numbers::pi / 180); });
}

Truth operator<(const Scalar& a, const Scalar& b) {
  return comparison(Op::Less, a, b, a.value() < b.value());
}

Truth operator<=(const Scalar& a, const Scalar& b) {
  return comparison(Op::LessEqual, a, b, a.value() <= b.value());
}

Truth operator>(const Scalar& a, const Scalar& b) {
  return comparison(Op::Greater, a, b, a.value() > b.value());
}

Truth operator>=(const Scalar& a, const Scalar& b) {
  return comparison(Op::GreaterEqual, a, b, a.value() >= b.value());
}

Truth equals(const Scalar& a, const Scalar& b) {
  return comparison(Op::Equal, a, b, a.value() == b.value());
}

Truth any_missing(const bound::Exprs& values) {
  bound::Exprs tests;
  const auto collect = [&](const ExprPtr& node) {
    if (node->in_domain) return true;  // Our own arithmetic is NULL only if an operand is.
    if (bound::constant_number(node)) return false;
    const auto repeats = [&](const ExprPtr& test) { return bound::equal(test->args[0], node); };
    if (std::ranges::none_of(tests, repeats)) tests.push_back(bound::is_null(node));
    return false;
  };
  for (const ExprPtr& value : values) bound::visit(value, collect);
  return tests.empty() ? Truth(false) : Truth(bound::any_of(tests));
}

Truth operator!(const Truth& a) {
  if (a.is_constant()) return a.is(false);
  if (a.expr()->op != Op::Or) return Truth(bound::negation(a.expr()));
  // Engines make better use of conditions that are joined by AND.
  pool::vector<Truth> denied;
  const ExprPtr either = a.expr();
  for (const ExprPtr& operand : either->args) denied.emplace_back(bound::negation(operand));
  return all(denied);
}

Truth operator&&(const Truth& a, const Truth& b) {
  if (a.is_constant()) return a.is(true) ? b : a;
  return all({a, b});
}

Truth operator||(const Truth& a, const Truth& b) {
  if (a.is_constant()) return a.is(false) ? b : a;
  return any({a, b});
}

Truth all(const pool::vector<Truth>& conditions) {
  return connect(conditions, false);
}

Truth any(const pool::vector<Truth>& conditions) {
  return connect(conditions, true);
}

Scalar pick(const Truth& condition, const Scalar& then, const Scalar& otherwise) {
  if (condition.is_constant()) return condition.is(true) ? then : otherwise;
  return Scalar::per_row(bound::choose(condition.expr(), then.expr(), otherwise.expr()));
}

ExprPtr null_where(const Truth& condition, const ExprPtr& value) {
  if (condition.is_constant()) return condition.is(true) ? bound::null(value->type) : value;
  return bound::operation(Op::Case, value->type,
                          {condition.expr(), bound::null(value->type), value});
}

}  // namespace adql::geometry
