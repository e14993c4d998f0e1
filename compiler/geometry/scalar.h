#pragma once

#include <utility>
#include <vector>

#include "compiler/bound/tree.h"

// Arithmetic that is done now if its operands are constant, and otherwise left to the engine.
// Each formula of spherical geometry is written once with these, for constant and per-row shapes.
// Simplifying (x * 0, a AND false) may drop an operand, so callers see to NULLs themselves.

namespace adql::geometry {

/// A double: a constant, or an expression.
class Scalar {
 public:
  Scalar(double value = 0) : value_(value) {}
  /// A constant, if `expr` folds to one.
  explicit Scalar(const bound::ExprPtr& expr);
  /// Leaves `expr`, a double, as it is.
  static Scalar per_row(bound::ExprPtr expr);

  bool is_constant() const { return expr_ == nullptr; }
  bool is(double constant) const { return is_constant() && value_ == constant; }
  /// Only of a constant.
  double value() const { return value_; }
  bound::ExprPtr expr() const;

 private:
  double value_ = 0;
  bound::ExprPtr expr_;
};

/// A condition: a constant, or an expression.
class Truth {
 public:
  Truth(bool value = false) : value_(value) {}
  explicit Truth(bound::ExprPtr condition) : expr_(std::move(condition)) {}

  bool is_constant() const { return expr_ == nullptr; }
  bool is(bool constant) const { return is_constant() && value_ == constant; }
  bound::ExprPtr expr() const;

 private:
  bool value_ = false;
  bound::ExprPtr expr_;
};

Scalar operator+(const Scalar& a, const Scalar& b);
Scalar operator-(const Scalar& a, const Scalar& b);
Scalar operator*(const Scalar& a, const Scalar& b);
/// `b` must not be zero.
Scalar operator/(const Scalar& a, const Scalar& b);
Scalar operator-(const Scalar& a);
/// Added as a balanced tree, since engines limit an expression's depth.
Scalar sum(const pool::vector<Scalar>& terms);

Scalar square(const Scalar& x);
Scalar root(const Scalar& x);
Scalar magnitude(const Scalar& x);
Scalar least(const pool::vector<Scalar>& values);
Scalar greatest(const pool::vector<Scalar>& values);

/// Angles in radians.
Scalar sine(const Scalar& angle);
Scalar cosine(const Scalar& angle);
/// atan2. Some engines raise an error if both operands are zero.
Scalar angle_of(const Scalar& y, const Scalar& x);
Scalar radians(const Scalar& degrees);
Scalar degrees(const Scalar& radians);

Truth operator<(const Scalar& a, const Scalar& b);
Truth operator<=(const Scalar& a, const Scalar& b);
Truth operator>(const Scalar& a, const Scalar& b);
Truth operator>=(const Scalar& a, const Scalar& b);
Truth equals(const Scalar& a, const Scalar& b);
/// Whether any is NULL.
Truth any_missing(const bound::Exprs& values);
inline Truth is_missing(const Scalar& value) {
  return any_missing({value.expr()});
}

Truth operator!(const Truth& a);
Truth operator&&(const Truth& a, const Truth& b);
Truth operator||(const Truth& a, const Truth& b);
Truth all(const pool::vector<Truth>& conditions);
Truth any(const pool::vector<Truth>& conditions);

Scalar pick(const Truth& condition, const Scalar& then, const Scalar& otherwise);
/// `value`, which may have any type, or NULL where `condition` holds.
bound::ExprPtr null_where(const Truth& condition, const bound::ExprPtr& value);

}  // namespace adql::geometry
