// Lowers the expressions whose values are not shapes.

#include <algorithm>

#include "compiler/bound/build.h"
#include "compiler/bound/walk.h"
#include "compiler/geometry/healpix_index.h"
#include "compiler/geometry/lowering/lowering.h"
#include "compiler/geometry/measures.h"
#include "compiler/geometry/pgsphere.h"
#include "compiler/geometry/relations.h"

namespace adql::geometry {
namespace {

bool is_measure(const ExprPtr& expr) {
  return expr->op == Op::Function &&
         expr->function().is_one_of({"distance", "area", "coord1", "coord2", "coordsys"});
}

ExprPtr distance_between(Shape a, Shape b, SourceRange range) {
  align_frames({&a, &b}, range);
  const bool points = a.is(Shape::Kind::Point) && b.is(Shape::Kind::Point);
  // A bare separation() is NULL by itself, and is what the fast joins look for.
  const Truth missing = points ? a.absent || b.absent : is_nowhere(a) || is_nowhere(b);
  bound::Expr result = *distance(a, b).expr();
  result.range = range;
  return null_where(missing, bound::make(std::move(result)));
}

ExprPtr coordinate(const Shape& point, bool first) {
  const Scalar& wanted = first ? point.centre().lon : point.centre().lat;
  const Scalar& other = first ? point.centre().lat : point.centre().lon;
  return null_where(any_missing({other.expr()}) || point.absent, wanted.expr());
}

}  // namespace

ExprPtr Lowering::value(const ExprPtr& expr) {
  if (expr->args.empty() && !expr->query() && !is_shape(expr)) return expr;
  if (const auto known = values_.find(expr); known != values_.end()) return known->second;
  ExprPtr computed = compute_value(expr);
  return values_[expr] = std::move(computed);
}

ExprPtr Lowering::compute_value(const ExprPtr& expr) {
  if (is_shape(expr)) return as_text(shape(expr));
  if (is_measure(expr)) return measure(expr);
  if (bound::is_call(expr, "ivo_healpix_index")) return healpix_index(with_lowered_operands(expr));
  if (expr->op == Op::IsNull && is_shape(expr->args[0])) {
    return is_missing(shape(expr->args[0])).expr();
  }
  if (!is_test(expr)) return with_lowered_operands(expr);
  if (expr->op == Op::Function) return test_value(expr);
  return bound::compare(expr->op, test_value(expr), bound::integer(1));
}

ExprPtr Lowering::with_lowered_operands(const ExprPtr& expr) {
  Exprs args = expr->args;
  for (std::size_t i = 0; i < args.size(); ++i) {
    if (expr->op == Op::Case && i % 2 == 0 && i + 1 < args.size()) {
      args[i] = filter(args[i]);
    } else {
      args[i] = expr->op == Op::UserFunction ? argument(args[i]) : value(args[i]);
    }
  }
  const ExprPtr lowered = bound::with_args(expr, std::move(args));
  return expr->query() ? bound::with_query(lowered, rows(expr->query()).query) : lowered;
}

/// A user's function gets a shape as the engine would store it.
ExprPtr Lowering::argument(const ExprPtr& expr) {
  if (!is_shape(expr) || !target_.postgres_extensions) return value(expr);
  return for_shape(shape(expr), Type::Region,
                   [](const Shape& each) { return null_where(each.absent, to_pgsphere(each)); });
}

ExprPtr Lowering::measure(const ExprPtr& call) {
  const ExprPtr& first = call->args[0];
  if (call->function() == "distance") {
    const Choice second = operand(call->args[1]);
    return for_shape(operand(first), Type::Double, [&](const Shape& a) {
      return for_shape(second, Type::Double,
                       [&](const Shape& b) { return distance_between(a, b, call->range); });
    });
  }
  if (call->function() == "area") {
    return for_shape(operand(first), Type::Double, [](const Shape& each) {
      return null_where(is_missing(each), area(each).expr());
    });
  }
  if (call->function() == "coordsys") {
    return for_shape(shape(first), Type::Text, [](const Shape& each) {
      return null_where(is_missing(each), bound::text(to_string(each.frame)));
    });
  }
  return for_shape(point_operand(first), Type::Double, [&](const Shape& point) {
    return coordinate(point, call->function() == "coord1");
  });
}

}  // namespace adql::geometry
