#pragma once

#include <optional>
#include <vector>

#include "compiler/geometry/sphere.h"

namespace adql::geometry {

/// The shorter arc of the great circle from `a` to `b`. It may have no length.
struct Edge {
  Edge(const Vector& from, const Vector& to);

  Vector a, b;
  Vector pole;   ///< a x b, so it points to the left.
  Scalar chord;  ///< The scale of side().

  /// Positive on the left, as seen from outside the sphere.
  Scalar side(const Vector& p) const { return dot(p, pole); }
  Truth touches(const Vector& p) const;
  /// Whether the nearest point of the edge to `p` lies between its ends.
  Truth abreast(const Vector& p) const;
  /// Whether the edges pass through each other, once this one is moved `shift` radians to the left.
  Truth crosses(const Edge& other, double shift) const;
};

/// The boundary of a polygon, whose inside is the smaller side. Angles are in radians.
class Ring {
 public:
  explicit Ring(const pool::vector<Position>& vertices);

  const pool::vector<Edge>& edges() const { return edges_; }
  bool is_constant() const { return constant_; }
  /// Whether it is known to be convex in every row.
  bool is_convex() const;

  Truth covers(const Vector& p, Boundary boundary = Boundary::Inside) const;
  /// Whether some point of the boundary is within `radius` of `p`.
  Truth passes_within(const Vector& p, const Scalar& radius) const;
  /// From `p` to the nearest point of the boundary.
  Scalar distance(const Vector& p) const;

  /// Whether the inside is on the left of the edges.
  Truth winds_left() const;
  Scalar area() const;
  /// Points to the centroid; its length means nothing.
  Vector centroid() const;

 private:
  Truth winds_round(const Vector& p, Boundary boundary) const;
  Scalar signed_area() const;

  pool::vector<Edge> edges_;
  Vector apex_;  ///< Of the triangles that add up to the area.
  bool constant_ = true;
};

/// The test of covers() for a constant ring, as ANDs and ORs of one comparison for each edge.
/// Gives nothing if the ring is too large or too involved for that. In half_planes.cpp.
std::optional<Truth> covers_by_half_planes(const Ring& ring, const Vector& p, Boundary boundary);

}  // namespace adql::geometry
