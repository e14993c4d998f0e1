#include <cmath>
#include <numbers>

#include "compiler/bound/build.h"
#include "compiler/bound/walk.h"
#include "compiler/sky/sky.h"

namespace adql {
namespace {

using namespace bound;

/// The difference of two longitudes, from 0 to 180. It is exact when it is small.
ExprPtr longitude_gap(const ExprPtr& a, const ExprPtr& b) {
  const ExprPtr gap = maths("abs", {a - b});
  const ExprPtr turns = maths("floor", {gap / number(360) + number(0.5)});
  return maths("abs", {gap - number(360) * turns});
}

ExprPtr sum_of_squares(const ExprPtr& a, const ExprPtr& b) {
  return maths("power", {a, number(2)}) + maths("power", {b, number(2)});
}

/// The sine and the cosine of half the angle are each the root of a sum of squares, so nothing
/// cancels at any angle, and no input is out of any function's domain.
ExprPtr great_circle(const Exprs& args) {
  const ExprPtr half = number(std::numbers::pi / 360);
  const ExprPtr across = (args[0] - args[2]) * half;
  const ExprPtr up = (args[1] - args[3]) * half;
  const ExprPtr middle = (args[1] + args[3]) * half;
  const auto sin = [](const ExprPtr& angle) { return maths("sin", {angle}); };
  const auto cos = [](const ExprPtr& angle) { return maths("cos", {angle}); };
  const ExprPtr sine = sum_of_squares(sin(up) * cos(across), cos(middle) * sin(across));
  const ExprPtr cosine = sum_of_squares(cos(up) * cos(across), sin(middle) * sin(across));
  return maths("atan2", {maths("sqrt", {sine}), maths("sqrt", {cosine})}) *
         number(360 / std::numbers::pi);
}

/// Along a meridian, from a pole and along the equator the angle is a plain difference. Taking it
/// as one keeps a point that lies on a circle's boundary inside the circle.
ExprPtr separation_formula(const Exprs& args) {
  const ExprPtr gap = longitude_gap(args[0], args[2]);
  ExprPtr off_meridian = gap;
  Exprs on_equator;
  bool equator_possible = true;
  for (const ExprPtr& lat : {args[1], args[3]}) {
    const std::optional<double> known = constant_number(lat);
    if (!known || std::abs(*known) == 90) {
      off_meridian = off_meridian * (number(90) - maths("abs", {lat}));
    }
    equator_possible = equator_possible && known.value_or(0) == 0;
    on_equator.push_back(compare(Op::Equal, lat, number(0)));
  }
  Exprs cases = {compare(Op::Equal, off_meridian, number(0)), maths("abs", {args[1] - args[3]})};
  if (equator_possible) cases.insert(cases.end(), {all_of(on_equator), gap});
  cases.push_back(great_circle(args));
  return operation(Op::Case, Type::Double, cases);
}

bool is_true_literal(const ExprPtr& expr) {
  return equal(expr, truth(true));
}

ExprPtr expand_separation(const ExprPtr& expr) {
  if (is_call(expr, "separation")) return separation_formula(expr->args);
  if (is_call(expr, "near")) return truth(true);
  if (expr->op != Op::And) return expr;
  Exprs tests = expr->args;
  if (std::erase_if(tests, is_true_literal) == 0) return expr;
  return tests.empty() ? truth(true) : all_of(tests);
}

}  // namespace

void expand_separations(Program& program, const Target& /*target*/, Context& /*context*/) {
  rewrite_expressions(program, expand_separation);
}

}  // namespace adql
