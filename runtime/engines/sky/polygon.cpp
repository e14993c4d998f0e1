#include "runtime/engines/sky/polygon.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "compiler/geometry/ring.h"

namespace adql {
namespace {

using Direction = SkyPolygon::Vector;

Direction operator-(const Direction& a, const Direction& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}

double dot(const Direction& a, const Direction& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

Direction direction_of(const geometry::Vector& constant) {
  return {constant.x.value(), constant.y.value(), constant.z.value()};
}

geometry::Vector as_constant(const Direction& a) {
  return {a.x, a.y, a.z};
}

}  // namespace

SkyPolygon::SkyPolygon(std::span<const double> coordinates) {
  pool::vector<geometry::Position> given;
  for (std::size_t i = 0; i + 1 < coordinates.size(); i += 2)
    given.push_back(geometry::position_at(coordinates[i], coordinates[i + 1]));
  const geometry::Ring ring(given);
  std::vector<Vector> vertices;
  for (const geometry::Edge& edge : ring.edges()) vertices.push_back(direction_of(edge.a));
  vertices.push_back(vertices.front());
  add_run(vertices);
}

void SkyPolygon::add_run(std::span<const Vector> vertices) {
  const std::size_t place = runs_.size();
  const geometry::Edge edge(as_constant(vertices.front()), as_constant(vertices.back()));
  runs_.push_back({vertices.front(), vertices.back(), direction_of(edge.pole), edge.chord.value(),
                   Vector{}, -2, 0, 0});
  if (vertices.size() == 2) return;
  const std::size_t middle = vertices.size() / 2;
  add_run(vertices.first(middle + 1));
  runs_[place].second_half = runs_.size();
  add_run(vertices.subspan(middle));

  geometry::Vector total;
  for (const Vector& vertex : vertices) total = total + as_constant(vertex);
  const Vector centre = direction_of(normalised(total));
  double least = 1;
  for (const Vector& vertex : vertices) least = std::min(least, dot(vertex, centre));
  if (least < 0.1) return;  // A cap holds the edges between its points only if it is convex.

  const Vector outside = Vector{} - centre;
  bool touches = false;
  const double exact = winding(place, outside, touches);
  Run& run = runs_[place];
  run.centre = centre;
  run.least_cosine = least - 1e-9;
  run.excess = exact - winding(place, outside, touches);
}

double SkyPolygon::winding(std::size_t place, const Vector& p, bool& touches) const {
  const Run& run = runs_[place];
  const bool is_edge = run.second_half == 0;
  if (!is_edge && dot(p, run.centre) >= run.least_cosine)
    return winding(place + 1, p, touches) + winding(run.second_half, p, touches);
  if (run.chord == 0) return run.excess;
  const double side = dot(p, run.pole);
  const double facing = dot(run.from - p, run.to - p);
  const double slack = geometry::tolerance * run.chord;
  touches |= is_edge && std::abs(side) <= slack && facing <= slack;
  return run.excess + std::atan2(side, facing);
}

bool SkyPolygon::covers(const Vector& p, bool with_boundary) const {
  bool touches = false;
  const double total = winding(0, p, touches);
  return touches ? with_boundary : std::abs(total) > std::numbers::pi;
}

}  // namespace adql
