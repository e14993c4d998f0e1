// Shapes with a position angle. The member is turned into the shape's own axes, where the test is
// short. A circle around the shape comes first, for joins and indexes to use.

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "compiler/bind/declared_units.h"
#include "compiler/bind/regions/areas.h"
#include "compiler/bind/types.h"
#include "compiler/bound/build.h"
#include "compiler/geometry/relations.h"

namespace adql::binding {
namespace {

using geometry::Scalar;
using geometry::Truth;
using geometry::Vector;

/// The centre, and the numbers after it.
struct TurnedArguments {
  geometry::Frame frame;
  Scalar lon, lat;
  Exprs rest;  ///< As written, since sizes and angles have different units.
};

/// A shape in its own axes: x to its centre, z along its position angle, and y to the east of that.
struct Outline {
  Scalar angle;
  Scalar radius;  ///< Degrees, of a circle around it.
  std::function<Truth(const Vector&)> covers;
};

TurnedArguments read_turned(Binder& binder, const AreaCall& call) {
  std::span args(call.args);
  geometry::Frame frame;
  if (!args.empty() && is_text_literal(args[0])) {
    frame = geometry::frame_named(std::get<std::string>(args[0]->value()), call.node.range);
    args = args.subspan(1);
  }
  Exprs numbers;
  if (!args.empty() && is_geometry(args[0]->type)) {
    const ExprPtr& centre = args[0];
    numbers = bound::is_call(centre, "point")
                  ? centre->args
                  : Exprs{bound::function("coord1", Type::Double, {centre}),
                          bound::function("coord2", Type::Double, {centre})};
    const geometry::Frame own = geometry::frame_of(binder.program, centre);
    if (own.is_known()) frame = own;
    args = args.subspan(1);
  }
  for (; numbers.size() < 2 && !args.empty(); args = args.subspan(1)) {
    numbers.push_back(as_angle(binder, args[0]));
  }
  if (numbers.size() < 2) return {};
  if (!frame.is_known()) frame = geometry::frame_of(binder.program, numbers[0]);
  return {frame, Scalar(numbers[0]), Scalar(numbers[1]), {args.begin(), args.end()}};
}

Outline ellipse_outline(const Scalar& major, const Scalar& minor, const Scalar& angle,
                        SourceRange range) {
  const Truth possible = major >= 0 && minor >= 0 && major < 90 && minor < 90;
  if (possible.is(false)) {
    throw Error("shape-out-of-range"_code, range,
                "an ellipse's semi-axes must be from 0 to under 90 degrees");
  }
  const auto slope = [](const Scalar& size) {
    const Scalar reach = radians(size) + geometry::tolerance;
    return sine(reach) / cosine(reach);
  };
  // Unlike GREATEST, this is NULL if either is.
  const Scalar longer = (major + minor + magnitude(major - minor)) / 2;
  return {angle, longer, [possible, a = slope(major), b = slope(minor)](const Vector& p) {
            return possible && square(p.z * b) + square(p.y * a) <= square(p.x * a * b);
          }};
}

Outline outline_of(const geometry::Shape& shape, const Scalar& angle, const Scalar& radius) {
  return {angle, radius,
          [shape](const Vector& p) { return !shape.absent && geometry::covers(shape, p); }};
}

Outline box_outline(const Scalar& width, const Scalar& height, const Scalar& angle,
                    SourceRange range) {
  return outline_of(make_box(geometry::make_point(0, 0, {}, range), width, height, range), angle,
                    root(square(width) + square(height)) / 2);
}

/// A polygon whose vertices are offsets on the tangent plane, as a camera sees them.
Outline field_outline(const Scalar& angle, const pool::vector<Scalar>& offsets, SourceRange range) {
  pool::vector<geometry::Shape> vertices;
  pool::vector<Scalar> distances;
  for (std::size_t i = 0; i < offsets.size(); i += 2) {
    const Scalar& east = offsets[i];
    const Scalar& north = offsets[i + 1];
    vertices.push_back(
        {.points = {geometry::position_towards({1, radians(east), radians(north)})}});
    distances.push_back(root(square(east) + square(north)));
  }
  return outline_of(make_polygon(std::move(vertices), range), angle, greatest(distances));
}

Outline outline_for(Binder& binder, const AreaCall& call, const Exprs& rest) {
  const SourceRange range = call.node.range;
  const auto in_degrees = [&](const ExprPtr& size) {
    return Scalar(size_in_degrees(binder, size, call.sizes_in_degree));
  };
  if (call.name == "field") {
    if (rest.size() >= 7 && rest.size() % 2 == 1) {
      pool::vector<Scalar> offsets(rest.size() - 1);
      std::ranges::transform(std::span(rest).subspan(1), offsets.begin(), in_degrees);
      return field_outline(Scalar(as_angle(binder, rest[0])), offsets, range);
    }
    throw Error("argument-count"_code, range,
                "FIELD takes a centre, a position angle, and three or more pairs of offsets");
  }
  if (rest.size() != 3) {
    throw Error("argument-count"_code, range,
                "ELLIPSE takes a centre, two semi-axes and a position angle");
  }
  const auto outline = call.name == "box" ? box_outline : ellipse_outline;
  return outline(in_degrees(rest[0]), in_degrees(rest[1]), Scalar(as_angle(binder, rest[2])),
                 range);
}

bool is_turned_box(const AreaCall& call) {
  const auto count = [&](auto test) { return std::ranges::count_if(call.args, test); };
  const auto points = count([](const ExprPtr& arg) { return is_geometry(arg->type); });
  const auto frames =
      count(is_text_literal) + count([](const ExprPtr& arg) { return arg->type == Type::Null; });
  return call.name == "box" && std::ssize(call.args) - frames + points == 5;
}

}  // namespace

std::optional<Area> turned_area(Binder& binder, const AreaCall& call) {
  if (call.name != "ellipse" && call.name != "field" && !is_turned_box(call)) return std::nullopt;
  const TurnedArguments args = read_turned(binder, call);
  const Outline outline = outline_for(binder, call, args.rest);

  const geometry::Position centre = position_at(args.lon, args.lat);
  const Scalar radius = outline.radius + 1e-10;
  const auto in_degrees = [&](const Scalar& angle) {
    return with_stated_unit(binder, angle.expr(), "deg", call.node.range);
  };
  const Exprs circle_args{
      bound::text(to_string(args.frame)), in_degrees(args.lon), in_degrees(args.lat),
      in_degrees(radius.is_constant() ? geometry::least({radius, 180}) : radius)};
  const Area around = area_of_call(binder, {"circle", circle_args, 1, call.node});
  return [=](const RegionMember& place) {
    const Vector p = place.in(args.frame).vector;
    const Scalar east = dot(centre.east(), p);
    const Scalar north = dot(centre.north(), p);
    const Scalar s = sine(radians(outline.angle));
    const Scalar c = cosine(radians(outline.angle));
    const Vector turned{dot(centre.vector, p), c * east - s * north, s * east + c * north};
    return place.within(around, outline.covers(turned));
  };
}

}  // namespace adql::binding
