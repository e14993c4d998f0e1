#include <cmath>
#include <numbers>

#include "compiler/bound/build.h"
#include "compiler/bound/walk.h"
#include "compiler/geometry/sphere.h"
#include "compiler/sky/bounds.h"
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
/// as one keeps a point that lies on a circle's boundary inside the circle. It is NULL for a
/// place that is off the sky.
ExprPtr separation_formula(const Exprs& args) {
  using geometry::Scalar;
  const geometry::Truth off_sky =
      is_off_sky(Scalar(args[0]), Scalar(args[1])) || is_off_sky(Scalar(args[2]), Scalar(args[3]));
  if (off_sky.is(true)) return null(Type::Double);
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
    if (!known || on_equator.empty()) on_equator.push_back(compare(Op::Equal, lat, number(0)));
  }
  Exprs cases = {compare(Op::Equal, off_meridian, number(0)), maths("abs", {args[1] - args[3]})};
  if (equator_possible) cases.insert(cases.end(), {all_of(on_equator), gap});
  if (!off_sky.is(false)) cases.insert(cases.begin(), {off_sky.expr(), null(Type::Double)});
  cases.push_back(great_circle(args));
  return operation(Op::Case, Type::Double, cases);
}

/// Most pairs that a join tests are well inside the radius. No way between two points is shorter
/// than their separation, so a way along the coordinates settles those without trigonometry.
ExprPtr with_shortcut(const ExprPtr& test) {
  if ((test->op != Op::Less && test->op != Op::LessEqual) || !is_call(test->args[0], "separation"))
    return test;
  const Exprs& args = test->args[0]->args;
  const double radius = constant_number(test->args[1]).value_or(0);
  if (radius <= 0 || radius > 1 || !args[1]->has_column || !args[3]->has_column) return test;
  const ExprPtr way = maths("abs", {args[0] - args[2]}) + maths("abs", {args[1] - args[3]});
  const ExprPtr inside = all_of({compare(Op::Less, way, number(radius * 0.999999)),
                                 compare(Op::Less, maths("abs", {args[1]}), number(89)),
                                 operation(Op::Between, Type::Condition,
                                           {args[0], number(geometry::least_longitude + 1),
                                            number(geometry::greatest_longitude - 1)})});
  return any_of({inside, test});
}

/// After grouping, a separation may be a key while its coordinates are not.
QueryPtr with_shortcuts(const QueryPtr& block) {
  if (!is_grouped(*block)) return rewrite_block(block, with_shortcut);
  const auto shortened = [](const ExprPtr& condition) { return rewrite(condition, with_shortcut); };
  Query query = *block;
  query.from = map_expressions(query.from, shortened);
  query.where = shortened(query.where);
  return make(std::move(query));
}

bool is_true_literal(const ExprPtr& expr) {
  return equal(expr, truth(true));
}

ExprPtr expand_separation(const ExprPtr& expr, bool has_kernel) {
  if (is_call(expr, "separation"))
    return has_kernel ? with_function(expr, "sky distance") : separation_formula(expr->args);
  if (is_call(expr, "near")) return truth(true);
  if (expr->op != Op::And) return expr;
  Exprs tests = expr->args;
  if (std::erase_if(tests, is_true_literal) == 0) return expr;
  return tests.empty() ? truth(true) : all_of(tests);
}

}  // namespace

void expand_separations(Program& program, const Target& target, Context& /*context*/) {
  map_statements(program, [&](const QueryPtr& query) {
    if (!sky::measures_distances(query)) return query;
    return rewrite_expressions(
        target.sky_kernels ? query : rewrite_queries(query, with_shortcuts),
        [&](const ExprPtr& expr) { return expand_separation(expr, target.sky_kernels); });
  });
}

}  // namespace adql
