// Any simple polygon is a formula of ANDs and ORs in which each edge's half-plane appears once
// (Dobkin, Guibas, Hershberger and Snoeyink, 1988). Split a chain of edges at a vertex of its
// convex hull: the two halves are joined by AND if that corner is convex, and by OR if it is not.
// The gnomonic projection makes edges straight, so this holds for a polygon within a hemisphere.

#include <algorithm>
#include <cmath>
#include <complex>

#include "compiler/geometry/ring.h"

namespace adql::geometry {
namespace {

using Flat = std::complex<double>;

double along(Flat a, Flat direction) {
  return (a * std::conj(direction)).real();
}

/// The vertices at which the boundary turns, with the inside on the left.
pool::vector<Vector> corners_of(const Ring& ring) {
  pool::vector<Vector> corners;
  const Vector* last = &ring.edges().back().a;
  for (const Edge& edge : ring.edges()) {
    if (Edge(*last, edge.b).touches(edge.a).is(false)) corners.push_back(edge.a);
    last = &edge.a;
  }
  if (ring.winds_left().is(false)) std::ranges::reverse(corners);
  return corners;
}

class HalfPlanes {
 public:
  HalfPlanes(pool::vector<Vector> corners, const Position& centre, Vector p, Boundary boundary)
      : corners_(std::move(corners)), p_(std::move(p)), margin_(margin(boundary)) {
    for (const Vector& corner : corners_) {
      const Vector offset = (1 / dot(corner, centre.vector)) * (corner - centre.vector);
      flat_.emplace_back(dot(offset, centre.east()).value(), dot(offset, centre.north()).value());
    }
  }

  std::optional<Truth> whole_ring() {
    const Flat askew = std::polar(1.0, 1.0);  // One radian: no usual edge is normal to it.
    const std::size_t first = farthest(0, flat_.size(), askew);
    const std::size_t opposite = farthest(first + 1, first + flat_.size(), -askew);
    const Truth test =
        chain(first, opposite, true, 0) && chain(opposite, first + flat_.size(), true, 0);
    return too_deep_ ? std::nullopt : std::optional(test);
  }

  bool is_convex() const { return convex_; }

 private:
  Flat at(std::size_t i) const { return flat_[i % flat_.size()]; }
  Flat heading(std::size_t i) const { return (at(i + 1) - at(i)) / std::abs(at(i + 1) - at(i)); }

  std::size_t farthest(std::size_t begin, std::size_t end, Flat direction) const {
    std::size_t best = begin;
    for (std::size_t i = begin; i < end; ++i) {
      if (along(at(i) - at(best), direction) > 0) best = i;
    }
    return best;
  }

  /// A corner on the hull of a chain whose first and last edges run on for ever.
  std::size_t hull_corner(std::size_t from, std::size_t to) const {
    const Flat away = heading(from) - heading(to - 1);
    const Flat across = (heading(from) + heading(to - 1)) * Flat(0, 1);
    // The two are parallel, and the longer is the better known.
    if (std::abs(away) > std::abs(across)) return farthest(from + 1, to, away);
    return farthest(from + 1, to, along(away, across) < 0 ? -across : across);
  }

  Truth chain(std::size_t from, std::size_t to, bool under_and, int depth) {
    constexpr int deepest = 12;  // SQLite's parser has a short stack.
    too_deep_ = too_deep_ || depth > deepest;
    if (too_deep_) return false;
    if (to == from + 1) {
      const Vector pole = pole_of(corners_[from % flat_.size()], corners_[to % flat_.size()]);
      return dot(normalised(pole), p_) >= -margin_;
    }
    const std::size_t split = hull_corner(from, to);
    const bool convex = along(heading(split), heading(split - 1) * Flat(0, 1)) > 0;
    convex_ = convex_ && convex;
    depth += convex == under_and ? 0 : 1;
    const Truth before = chain(from, split, convex, depth);
    const Truth after = chain(split, to, convex, depth);
    return convex ? before && after : before || after;
  }

  pool::vector<Vector> corners_;
  std::vector<Flat> flat_;
  Vector p_;
  double margin_;
  bool convex_ = true;
  bool too_deep_ = false;
};

}  // namespace

std::optional<Truth> covers_by_half_planes(const Ring& ring, const Vector& p, Boundary boundary) {
  const pool::vector<Vector> corners = corners_of(ring);
  const Position centre = position_towards(sum(corners));
  const auto is_far = [&](const Vector& corner) {
    return dot(corner, centre.vector).value() < 0.05;
  };
  if (corners.size() < 3 || std::ranges::any_of(corners, is_far)) return std::nullopt;

  HalfPlanes planes(corners, centre, p, boundary);
  std::optional<Truth> test = planes.whole_ring();
  if (!test || planes.is_convex()) return test;
  return *test && dot(centre.vector, p) > 0;
}

}  // namespace adql::geometry
