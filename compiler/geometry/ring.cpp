#include "compiler/geometry/ring.h"

#include <numbers>

namespace adql::geometry {

using std::numbers::pi;

Edge::Edge(const Vector& from, const Vector& to)
    : a(from), b(to), pole(pole_of(from, to)), chord(length(to - from)) {}

Truth Edge::touches(const Vector& p) const {
  const Scalar slack = tolerance * chord;
  const Truth on_circle = magnitude(side(p)) <= slack;
  if (on_circle.is(false)) return false;
  // A point of the great circle is on the arc if the ends are more than a right angle apart there.
  return on_circle && dot(a - p, b - p) <= slack;
}

Truth Edge::abreast(const Vector& p) const {
  return dot(p, cross(pole, a)) > 0 && dot(p, cross(pole, b)) < 0;
}

Truth Edge::crosses(const Edge& other, double shift) const {
  const Scalar line = shift * chord;
  const Scalar slack = tolerance * other.chord;
  const Scalar from = other.side(a);
  const Scalar to = other.side(b);
  const Truth rightwards = from < -slack && to > slack;
  const Truth leftwards = from > slack && to < -slack;
  if (rightwards.is(false) && leftwards.is(false)) return false;
  // The directions must agree, or the great circles meet at the antipode instead.
  const Scalar start = side(other.a);
  const Scalar end = side(other.b);
  return (rightwards && start > line && end < line) || (leftwards && start < line && end > line);
}

Ring::Ring(const pool::vector<Position>& vertices) {
  for (std::size_t i = 0; i < vertices.size(); ++i) {
    const Edge edge(vertices[i].vector, vertices[(i + 1) % vertices.size()].vector);
    constant_ = constant_ && edge.a.is_constant();
    if (!(edge.chord <= tolerance).is(true)) edges_.push_back(edge);
  }
  if (edges_.empty()) edges_.emplace_back(vertices[0].vector, vertices[0].vector);
  // Any point serves that is not opposite a vertex, as a vertex itself may well be.
  apex_ = position_at(vertices[0].lon, vertices[0].lat + 0.0618034).vector;
}

bool Ring::is_convex() const {
  if (edges_.size() <= 3) return true;
  if (!constant_) return false;
  const double inwards = winds_left().is(true) ? 1 : -1;
  const Edge* last = &edges_.back();
  for (const Edge& edge : edges_) {
    if ((inwards * last->side(edge.b) < -tolerance * last->chord).is(true)) return false;
    last = &edge;
  }
  return true;
}

Truth Ring::covers(const Vector& p, Boundary boundary) const {
  if (constant_ && !p.is_constant()) {
    if (std::optional<Truth> test = covers_by_half_planes(*this, p, boundary)) return *test;
  }
  return winds_round(p, boundary);
}

// The triangles from the antipode of p to the edges add up to the side that p is not on, so p is
// inside if they make more than half the sky. Each term is half a triangle's area.
Truth Ring::winds_round(const Vector& p, Boundary boundary) const {
  const double on_edge = 8 * static_cast<double>(edges_.size());  // Outweighs all other terms.
  pool::vector<Scalar> terms;
  terms.reserve(edges_.size());
  for (const Edge& edge : edges_) {
    terms.push_back(
        pick(edge.touches(p), on_edge, angle_of(edge.side(p), dot(edge.a - p, edge.b - p))));
  }
  const Scalar total = magnitude(sum(terms));
  return boundary == Boundary::Inside ? total > pi : total > pi && total < on_edge / 2;
}

Truth Ring::passes_within(const Vector& p, const Scalar& radius) const {
  const Scalar height = sine(least({radius, pi / 2}));
  pool::vector<Truth> tests;
  for (const Edge& edge : edges_) {
    tests.push_back(within(p, edge.a, radius));
    tests.push_back(magnitude(edge.side(p)) <= height * length(edge.pole) && edge.abreast(p));
  }
  return any(tests);
}

Scalar Ring::distance(const Vector& p) const {
  pool::vector<Scalar> distances;
  for (const Edge& edge : edges_) {
    const Scalar height = angle_of(magnitude(edge.side(p)), length(cross(p, edge.pole)));
    // An end that is nearest is counted by the edge that starts there, or is abreast of it.
    distances.push_back(pick(edge.abreast(p), height, angle_between(p, edge.a)));
  }
  return least(distances);
}

/// The area on the left of the edges, or that less the whole sky.
Scalar Ring::signed_area() const {
  pool::vector<Scalar> halves;
  halves.reserve(edges_.size());
  for (const Edge& edge : edges_) {
    halves.push_back(angle_of(edge.side(apex_), dot(edge.a + apex_, edge.b + apex_) + epsilon));
  }
  return 2 * sum(halves);
}

Truth Ring::winds_left() const {
  return sine(signed_area() / 2) > 0;
}

Scalar Ring::area() const {
  const Scalar one_side = magnitude(signed_area());
  return least({one_side, 4 * pi - one_side});
}

Vector Ring::centroid() const {
  const Vector& origin = edges_[0].a;
  pool::vector<Vector> exact;
  pool::vector<Vector> flat;
  pool::vector<Scalar> chords;
  for (const Edge& edge : edges_) {
    exact.push_back(angle_between(edge.a, edge.b) / (length(edge.pole) + epsilon) * edge.pole);
    flat.push_back(dot(edge.a - origin, cross(edge.b - origin, origin)) *
                   (origin + edge.a + edge.b));
    chords.push_back(edge.chord);
  }
  // The exact sum cancels to noise for a polygon of a few arcseconds, which is as good as flat.
  const Truth small = sum(chords) < 3e-4;
  const Vector a = sum(flat);
  const Vector b = sum(exact);
  return pick(winds_left(), 1, -1) *
         Vector{pick(small, a.x, b.x), pick(small, a.y, b.y), pick(small, a.z, b.z)};
}

}  // namespace adql::geometry
