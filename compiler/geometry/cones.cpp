#include "compiler/geometry/cones.h"

#include "compiler/bound/build.h"
#include "compiler/geometry/measures.h"
#include "compiler/geometry/moc_shape.h"
#include "compiler/geometry/shape_text.h"

namespace adql::geometry {
namespace {

using bound::ExprPtr;
using bound::Op;

/// Two shapes that come within `reach` degrees of each other.
struct Closeness {
  ExprPtr a, b, reach;
  bool inclusive = true;
  bool exact = true;
};

std::optional<Closeness> closeness_in(const ExprPtr& condition) {
  if (condition->args.size() != 2) return std::nullopt;
  for (const bool flipped : {false, true}) {
    const ExprPtr& call = condition->args[flipped ? 1 : 0];
    const ExprPtr& other = condition->args[flipped ? 0 : 1];
    const Op op = condition->op;
    const bool below = flipped ? op == Op::Greater || op == Op::GreaterEqual
                               : op == Op::Less || op == Op::LessEqual;
    if (below && bound::is_call(call, "distance")) {
      return Closeness{call->args[0], call->args[1], other,
                       op == Op::LessEqual || op == Op::GreaterEqual,
                       call->args[0]->type == Type::Point && call->args[1]->type == Type::Point};
    }
    const bool test = bound::is_call(call, "contains") || bound::is_call(call, "intersects");
    if (test && op == Op::Equal && bound::constant_number(other) == 1.0) {
      return Closeness{call->args[0], call->args[1], bound::number(0), true,
                       call->function() == "intersects" || call->args[0]->type == Type::Point};
    }
  }
  return std::nullopt;
}

/// The centre of a per-row point or circle. Adds a circle's radius to `reach`.
std::optional<Spot> spot_of(const bound::Program& program, const ExprPtr& shape, Scalar& reach) {
  const bool circle = bound::is_call(shape, "circle");
  const ExprPtr& point = circle ? shape->args[0] : shape;
  if (!bound::is_call(point, "point") || !point->has_column || shape->is_random ||
      shape->has_subquery ||
      (circle && !shape->frame().empty() && shape->frame() != point->frame())) {
    return std::nullopt;
  }
  if (circle) reach = reach + Scalar(shape->args[1]);
  return Spot{point->args[0], point->args[1], frame_of(program, point)};
}

std::optional<Shape> constant_shape(const ExprPtr& call) {
  if (call->op != Op::Function || call->has_column) return std::nullopt;
  if (call->function().is_one_of({"region", "moc"}) && call->args[0]->op != Op::Literal)
    return std::nullopt;
  if (call->function() == "moc")
    return read_moc(std::get<std::string>(call->args[0]->value()), call->range);
  if (call->function() == "region")
    return read_stcs(std::get<std::string>(call->args[0]->value()), call->range);
  const Frame frame = frame_named(call->frame(), call->range);
  pool::vector<Shape> points;
  pool::vector<Scalar> numbers;
  for (const ExprPtr& arg : call->args) {
    if (const std::optional<double> number = bound::constant_number(arg)) {
      numbers.emplace_back(*number);
      continue;
    }
    const std::optional<Shape> point =
        bound::is_call(arg, "point") ? constant_shape(arg) : std::nullopt;
    if (!point) return std::nullopt;
    points.push_back(in_frame(*point, frame));
  }
  if (call->function() == "point") return make_point(numbers[0], numbers[1], frame, call->range);
  if (call->function() == "circle") return make_circle(points[0], numbers[0], call->range);
  if (call->function() == "box") return make_box(points[0], numbers[0], numbers[1], call->range);
  if (call->function() == "polygon") return make_polygon(std::move(points), call->range);
  return std::nullopt;
}

/// A spot lies within `reach` degrees of a constant shape.
struct NearShape {
  Spot spot;
  Shape shape;
  double reach;
};

std::optional<NearShape> near_shape_in(const bound::Program& program, const ExprPtr& condition) {
  std::optional<Closeness> close = closeness_in(condition);
  if (!close) return std::nullopt;
  if (!close->a->has_column) std::swap(close->a, close->b);
  Scalar reach(close->reach);
  const std::optional<Spot> spot = spot_of(program, close->a, reach);
  if (!spot || !reach.is_constant()) return std::nullopt;
  const std::optional<Shape> shape = constant_shape(close->b);
  if (!shape) return std::nullopt;
  return NearShape{*spot, *shape, reach.value()};
}

std::vector<Cone> cones_around(const NearShape& near) {
  const auto& [spot, shape, reach] = near;
  std::vector<Cone> cones;
  // A MOC stays in its frame, but the circles around it can be converted.
  const Shape own = shape.moc ? shape : in_frame(shape, spot.frame);
  const double stretch = shape.moc ? most_stretch : 1;
  for (const Bounds& circle : circles_around(own)) {
    cones.push_back({spot, convert(circle.centre, own.frame, spot.frame),
                     (circle.radius * stretch + reach).value()});
  }
  return cones;
}

}  // namespace

std::vector<Cone> cones_in(const bound::Program& program, const ExprPtr& condition) try {
  const std::optional<NearShape> near = near_shape_in(program, condition);
  return near ? cones_around(*near) : std::vector<Cone>();
} catch (const Error&) {
  return {};  // Lowering will report the bad shape.
}

std::optional<std::pair<Spot, Moc>> cells_in(const bound::Program& program,
                                             const ExprPtr& condition) try {
  const std::optional<NearShape> near = near_shape_in(program, condition);
  if (!near) return std::nullopt;
  const auto& [spot, shape, reach] = *near;
  if (shape.moc && reach == 0 && (!spot.frame.is_known() || spot.frame == shape.frame))
    return std::pair(spot, *shape.moc);
  std::optional<Moc> cells;
  for (const Cone& cone : cones_around(*near)) {
    const Moc own = Moc::around({cone.centre.lon.value(), cone.centre.lat.value()}, cone.radius);
    cells = cells ? *cells | own : own;
  }
  return cells ? std::optional(std::pair(spot, *cells)) : std::nullopt;
} catch (const Error&) {
  return std::nullopt;
}

std::optional<Link> link_in(const bound::Program& program, const ExprPtr& condition) try {
  const std::optional<Closeness> close = closeness_in(condition);
  if (!close) return std::nullopt;
  Scalar reach(close->reach);
  const std::optional<Spot> a = spot_of(program, close->a, reach);
  const std::optional<Spot> b = spot_of(program, close->b, reach);
  if (!a || !b) return std::nullopt;
  return Link{*a, *b, reach.expr(), close->inclusive, close->exact};
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace adql::geometry
