#include "plan/covers.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "compiler/bound/build.h"
#include "compiler/sky/bounds.h"

namespace adql::planning {

using namespace bound;

namespace {

constexpr double degree = std::numbers::pi / 180;

}  // namespace

Disc within_bounds(const Disc& cone) {
  return {cone.lon - 360 * std::floor(cone.lon / 360), cone.lat,
          std::clamp(cone.radius, 0.0, 180.0)};
}

double half_width(const Disc& cone) {
  if (std::abs(cone.lat) + cone.radius >= 90 - cone_margin) return 180;
  return std::asin(std::sin(cone.radius * degree) / std::cos(cone.lat * degree)) / degree;
}

double share_of_sky(double radius) {
  return std::pow(std::sin(std::clamp(radius, 0.0, 180.0) * degree / 2), 2);
}

ExprPtr in_cone(const Exprs& position, const Exprs& centre, const ExprPtr& radius) {
  const auto point = [](const Exprs& at) {
    return function("point", Type::Point, {cast(at[0], Type::Double), cast(at[1], Type::Double)});
  };
  const ExprPtr circle = function("circle", Type::Circle, {point(centre), radius});
  return compare(Op::Equal, function("contains", Type::Integer, {point(position), circle}),
                 integer(1));
}

ExprPtr in_ranges(const Exprs& position, const Exprs& centre, const ExprPtr& radius,
                  const ExprPtr& width) {
  using sky::Scalar;
  const Scalar lon(centre[0]);
  const Scalar lat(centre[1]);
  const Scalar half(width);
  const ExprPtr x = cast(position[0], Type::Double);
  ExprPtr band =
      sky::between(cast(position[1], Type::Double), lat - Scalar(radius), lat + Scalar(radius));
  if (half.is(180)) return band;
  return all_of({band, any_of({sky::between(x, lon - half, lon + half),
                               compare(Op::LessEqual, x, (lon + half - 360).expr()),
                               compare(Op::GreaterEqual, x, (lon - half + 360).expr())})});
}

ExprPtr cover(const PlanNode& node, const Features& features, const Exprs& position,
              const Disc& cone) {
  const auto [lon, lat, radius] = within_bounds(cone);
  const bool takes_cone =
      !is_service(node) || (radius <= widest_cone(features) &&
                            (has_cones(features) || declares(features, "q3c_radial_query")));
  const Exprs centre{number(lon), number(lat)};
  return takes_cone
             ? in_cone(position, centre, number(radius))
             : in_ranges(position, centre, number(radius), number(half_width({lon, lat, radius})));
}

}  // namespace adql::planning
