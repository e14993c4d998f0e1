#include "compiler/geometry/pgsphere.h"

#include <fmt/core.h>

#include "compiler/bound/build.h"
#include "compiler/bound/walk.h"
#include "compiler/geometry/relations.h"

namespace adql::geometry {
namespace {

/// pgSphere 1.2 shows a polygon's vertices only in its text. This is the array `n` of the numbers
/// there, in radians: two for a point, three for a circle, more for a polygon.
constexpr std::string_view numbers_in_text =
    "CAST(regexp_split_to_array(btrim(CAST({0} AS text), '<>() ' || chr(123) || chr(125)), "
    "'[(), ]+') AS float8[]) AS n";
/// The ends `a` and `b` of each edge, from `n`.
constexpr std::string_view edges_in_numbers =
    "generate_series(1, cardinality(n) - 1, 2) AS i, spoint(n[i], n[i + 1]) AS a, "
    "spoint(n[(i + 1) % cardinality(n) + 1], n[(i + 1) % cardinality(n) + 2]) AS b";

/// A subquery over `n`. The operands are read in a FROM of their own, where no name of ours hides
/// a column.
bound::ExprPtr over_numbers(std::string_view select, Type type, bound::Exprs operands) {
  const char* const point = operands.size() > 1 ? ", {1} AS p" : "";
  return bound::sql(
      fmt::format("(SELECT ({}) FROM (SELECT {}{}) AS adql_shape WHERE n IS NOT NULL)", select,
                  numbers_in_text, point),
      type, std::move(operands));
}

Scalar in_degrees(const char* pattern, const bound::ExprPtr& value) {
  return Scalar::per_row(bound::sql(fmt::format("degrees({})", pattern), Type::Double, {value}));
}

[[noreturn]] void throw_beyond_pgsphere(const Shape& shape, std::string_view what) {
  throw Error("stored-shape"_code, shape.range, fmt::format("pgSphere cannot {}", what));
}

bound::ExprPtr to_spoint(const Position& point) {
  return bound::sql("spoint(radians({0}), radians({1}))", Type::Region,
                    {point.lon.expr(), point.lat.expr()});
}

bound::ExprPtr to_scircle(const Shape& round) {
  return bound::sql("scircle({0}, radians({1}))", Type::Region,
                    {to_spoint(round.centre()), round.radius().expr()});
}

bound::ExprPtr to_spoly(const Shape& shape) {
  bound::Exprs pieces;
  std::string text = "{";
  for (const Position& vertex : vertices_of(shape)) {
    if (text != "{") text += ",";
    if (vertex.is_constant()) {
      text += fmt::format("({}d,{}d)", vertex.lon.value(), vertex.lat.value());
      continue;
    }
    pieces.insert(pieces.end(), {bound::text(text),
                                 bound::sql("CAST({0} AS text)", Type::Text, {to_spoint(vertex)})});
    text.clear();
  }
  pieces.push_back(bound::text(text + "}"));
  const bound::ExprPtr whole =
      pieces.size() == 1 ? pieces[0] : bound::function("concat", Type::Text, pieces);
  return bound::sql("CAST({0} AS spoly)", Type::Region, {whole});
}

/// A circle that pgSphere refuses, but whose opposite it takes.
bool is_wide_circle(const Shape& shape) {
  return shape.is(Shape::Kind::Circle) && (shape.radius() > 90).is(true);
}

/// What is left of the sky without a wide circle or a Not.
std::optional<Shape> complement_of(const Shape& shape) {
  if (shape.is(Shape::Kind::Not)) return shape.parts[0];
  if (is_wide_circle(shape)) return opposite_circle(shape);
  return std::nullopt;
}

/// PostgreSQL turns NOT (a && b) into a !&& b, which pgSphere 1.2 gets wrong for polygons. Under
/// IS TRUE it does not.
Truth relate(const bound::ExprPtr& a, std::string_view op, const bound::ExprPtr& b) {
  const bound::ExprPtr test =
      bound::sql(fmt::format("({{0}} {} {{1}})", op), Type::Condition, {a, b});
  return Truth(bound::function("is true", Type::Condition, {test}));
}

}  // namespace

Shape unpack_stored(const Shape& shape, Type type) {
  const bool circle = type == Type::Circle;
  const bound::ExprPtr centre =
      circle ? bound::sql("center({0})", Type::Region, {shape.stored}) : shape.stored;
  Shape point = make_point(in_degrees("long({0})", centre), in_degrees("lat({0})", centre),
                           shape.frame, shape.range);
  point.absent = shape.absent;
  return circle ? make_circle(point, in_degrees("radius({0})", shape.stored), shape.range) : point;
}

bound::ExprPtr to_pgsphere(const Shape& shape) {
  if (shape.stored) return shape.stored;
  if (shape.is_compound()) throw_beyond_pgsphere(shape, "compare this region with a stored shape");
  if (shape.is_polygonal()) return to_spoly(shape);
  return shape.is(Shape::Kind::Point) ? to_spoint(shape.centre()) : to_scircle(shape);
}

Truth stored_contains(const Shape& inner, const Shape& outer) {
  if (const auto rest = complement_of(outer)) return !intersects(inner, *rest);
  if (is_wide_circle(inner)) return false;  // No stored shape is over half the sky.
  const bool point = outer.is(Shape::Kind::Point);
  return relate(to_pgsphere(inner), "@", point ? to_scircle(outer) : to_pgsphere(outer));
}

Truth stored_intersects(const Shape& a, const Shape& b) {
  if (const auto rest = complement_of(a)) return !contains(b, *rest);
  return relate(b.stored, "&&", to_pgsphere(a));
}

Scalar stored_distance(const Shape& a, const Shape& b) {
  if (a.is_polygonal()) throw_beyond_pgsphere(a, "measure from a polygon to a stored shape");
  const std::string to_edges = fmt::format(
      "SELECT min(CASE WHEN long(p - strans(sline(a, b))) <= dist(a, b) "
      "THEN abs(lat(p - strans(sline(a, b)))) ELSE dist(p, a) END) FROM {}",
      edges_in_numbers);
  const std::string to_shape = fmt::format(
      "CASE WHEN cardinality(n) <= 3 THEN dist(p, spoint(n[1], n[2])) - coalesce(n[3], 0) "
      "WHEN p @ (SELECT spoly(a ORDER BY i) FROM {}) THEN 0 ELSE ({}) END",
      edges_in_numbers, to_edges);
  // Of two stored shapes, the first must be a point, as ADQL says that both are.
  const bound::ExprPtr from = a.stored ? a.stored : to_spoint(a.centre());
  const Scalar gap = Scalar::per_row(over_numbers(to_shape, Type::Double, {b.stored, from}));
  return greatest({degrees(gap) - a.radius(), 0});
}

Truth stored_same(const Shape& a, const Shape& b) {
  return relate(to_pgsphere(a), "=", to_pgsphere(b));
}

bound::ExprPtr open_to_indexes(const bound::ExprPtr& filter) {
  return bound::replace(filter, [](const bound::ExprPtr& node) -> bound::ExprPtr {
    if (node->op == bound::Op::And || node->op == bound::Op::Or) return nullptr;
    return bound::is_call(node, "is true") ? node->args[0] : node;
  });
}

Scalar stored_area(const Shape& shape) {
  return Scalar::per_row(bound::sql("area({0})", Type::Double, {shape.stored}));
}

Shape stored_centroid(const Shape& shape) {
  // The sum over the edges of length times pole, turned to the side that the vertices are on.
  const std::string of_polygon = fmt::format(
      "SELECT spoint(atan2(s * y, s * x), atan2(s * z, sqrt(x * x + y * y))) "
      "FROM (SELECT sum(w * (y(a) * z(b) - z(a) * y(b))) AS x, "
      "sum(w * (z(a) * x(b) - x(a) * z(b))) AS y, sum(w * (x(a) * y(b) - y(a) * x(b))) AS z, "
      "sum(x(a)) AS x0, sum(y(a)) AS y0, sum(z(a)) AS z0 "
      "FROM {}, coalesce(dist(a, b) / nullif(sin(dist(a, b)), 0), 1) AS w) AS total, "
      "sign(x * x0 + y * y0 + z * z0) AS s",
      edges_in_numbers);
  Shape centre = shape;
  centre.stored = over_numbers(
      fmt::format("CASE WHEN cardinality(n) <= 3 THEN spoint(n[1], n[2]) ELSE ({}) END",
                  of_polygon),
      Type::Region, {shape.stored});
  return unpack_stored(centre, Type::Point);
}

bound::ExprPtr stored_text(const Shape& shape) {
  // The text has 15 digits of radians, which are good for 12 decimals of a degree.
  const bound::ExprPtr numbers = over_numbers(
      "SELECT string_agg(CAST(CAST(round(CAST(degrees(x) AS numeric), 12) AS float8) AS text), ' ' "
      "ORDER BY i) FROM unnest(n) WITH ORDINALITY AS number (x, i)",
      Type::Text, {shape.stored});
  // A table may also hold its shapes as text, which is passed along.
  return bound::sql(
      "CASE WHEN CAST(pg_typeof({0}) AS text) IN ('spoint', 'scircle', 'spoly') THEN {1} "
      "ELSE CAST({0} AS text) END",
      Type::Text, {shape.stored, numbers});
}

}  // namespace adql::geometry
