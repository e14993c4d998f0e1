// Every boundary is made of arcs of circles. So a region that is not empty holds a witness: a
// point where two of those circles meet, or, if it has no corner, any point of one of them.

#include "compiler/geometry/compound.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "compiler/geometry/relations.h"
#include "compiler/geometry/ring.h"

namespace adql::geometry {
namespace {

using std::numbers::pi;

/// Radians: far enough off a boundary to be clear of its tolerance.
constexpr double clearance = 100 * tolerance;

/// A circle that some boundary follows.
struct Rim {
  Vector centre;
  Scalar radius;  ///< Radians.
  Vector start;   ///< A unit vector at right angles to the centre.

  /// The point at `turn` radians anticlockwise from `start`.
  Vector at(const Scalar& turn, double outwards = 0) const {
    return cosine(radius + outwards) * centre +
           sine(radius + outwards) * (cosine(turn) * start + sine(turn) * cross(centre, start));
  }
};

void collect_rims(const Shape& shape, std::vector<Rim>& rims) {
  for (const Shape& part : shape.parts) collect_rims(part, rims);
  if (shape.is_polygonal()) {
    const Ring ring(vertices_of(shape));
    for (const Edge& edge : ring.edges()) rims.push_back({normalised(edge.pole), pi / 2, edge.a});
  } else if (!shape.is_compound()) {
    rims.push_back({shape.centre().vector, radians(shape.radius()), shape.centre().north()});
  }
}

std::vector<Rim> rims_of(const Shape& shape) {
  constexpr std::size_t most_rims = 60;  // The work grows as the cube of this.
  std::vector<Rim> rims;
  collect_rims(shape, rims);
  if (rims.size() <= most_rims) return rims;
  throw Error("shape-too-complex"_code, shape.range,
              fmt::format("this region has {} edges and circles, and the limit here is {}",
                          rims.size(), most_rims),
              "a region of any size can be tested against points");
}

/// Two points of `a`: those where `b` meets it, if it does.
pool::vector<Vector> meetings(const Rim& a, const Rim& b) {
  const Vector aside = cross(pole_of(a.centre, b.centre), a.centre);
  const Truth concentric = squared_length(aside) < square(clearance);
  const Vector towards = normalised(aside);
  const Rim facing{a.centre,
                   a.radius,
                   {pick(concentric, a.start.x, towards.x), pick(concentric, a.start.y, towards.y),
                    pick(concentric, a.start.z, towards.z)}};
  // The half-angle formula for the triangle of the two centres and a meeting.
  const Scalar apart = angle_between(a.centre, b.centre);
  const Scalar half = (a.radius + b.radius + apart) / 2;
  const Scalar turn = 2 * angle_of(root(greatest({sine(half - a.radius) * sine(half - apart), 0})),
                                   root(greatest({sine(half) * sine(half - b.radius), epsilon})));
  return {facing.at(turn), facing.at(-turn)};
}

bool same_rim(const Rim& a, const Rim& b) {
  const auto close = [](const Scalar& gap) { return std::abs(gap.value()) < clearance; };
  return (close(length(a.centre - b.centre)) && close(a.radius - b.radius)) ||
         (close(length(a.centre + b.centre)) && close(a.radius + b.radius - pi));
}

/// Where to cut a rim so that no piece passes a meeting, and none is long.
std::vector<double> cuts_of(const Rim& rim, const std::vector<Rim>& rims) {
  std::vector<double> cuts{-pi, -pi / 2, 0, pi / 2, pi};
  for (const Rim& other : rims) {
    for (const Vector& meeting : meetings(rim, other)) {
      const Vector out = meeting - cosine(rim.radius) * rim.centre;
      cuts.push_back(angle_of(dot(out, cross(rim.centre, rim.start)), dot(out, rim.start)).value());
    }
  }
  std::ranges::sort(cuts);
  return cuts;
}

/// The signed area of a spherical triangle.
Scalar triangle_area(const Vector& apex, const Vector& a, const Vector& b) {
  return 2 * angle_of(dot(apex, pole_of(a, b)), dot(a + apex, b + apex));
}

/// The area that an arc sweeps out, seen from `apex`.
Scalar swept_area(const Rim& rim, double from, double to, const Vector& apex) {
  const Vector a = rim.at(from);
  const Vector b = rim.at(to);
  const bool wide = rim.radius.value() > pi / 2;
  const Scalar rise = wide ? -square(cosine(rim.radius / 2)) : square(sine(rim.radius / 2));
  const Scalar segment =
      2 * rise * (to - from) - triangle_area(wide ? -rim.centre : rim.centre, a, b);
  return triangle_area(apex, a, b) + segment;
}

/// An arc's share of the integral of position. Measuring from an `origin` on the boundary keeps the
/// rounding at the arcs' ends from swamping a small region.
Vector swept_position(const Rim& rim, double from, double to, const Vector& origin) {
  return (square(sine(rim.radius)) * (to - from)) * rim.centre +
         cross(cosine(rim.radius) * rim.centre - origin, rim.at(to) - rim.at(from));
}

/// The same for a region of a few arcseconds, where that cancels to noise but the sky is flat.
Vector swept_flat_position(const Rim& rim, double from, double to, const Vector& origin) {
  constexpr int steps = 200;
  Vector total;
  for (int i = 0; i < steps; ++i) {
    const Vector a = rim.at(from + (to - from) * i / steps);
    const Vector b = rim.at(from + (to - from) * (i + 1) / steps);
    total = total + dot(origin, cross(a - origin, b - origin)) * (origin + a + b);
  }
  return total;
}

/// A piece of a rim that has a constant region on just one side.
struct Arc {
  Rim rim;
  double from, to;
  double sense;  ///< 1 if the region is inside the rim, and -1 if it is outside.
};

/// The boundary of a constant region, in order along each rim.
std::vector<Arc> arcs_of(const Shape& shape) {
  std::vector<Rim> rims;
  for (const Rim& rim : rims_of(shape)) {
    const auto repeats = [&](const Rim& other) { return same_rim(rim, other); };
    if (std::ranges::none_of(rims, repeats)) rims.push_back(rim);
  }
  std::vector<Arc> arcs;
  for (const Rim& rim : rims) {
    const std::vector<double> cuts = cuts_of(rim, rims);
    for (std::size_t i = 1; i < cuts.size(); ++i) {
      if (cuts[i] == cuts[i - 1]) continue;
      const auto covered = [&](double outwards) {
        return covers(shape, rim.at((cuts[i - 1] + cuts[i]) / 2, outwards)).is(true) ? 1.0 : 0.0;
      };
      const double sense = covered(-clearance) - covered(clearance);
      if (sense != 0) arcs.push_back({rim, cuts[i - 1], cuts[i], sense});
    }
  }
  return arcs;
}

/// The circles that bound a part of the sky, and at least one point in each piece of that part.
struct Landmarks {
  std::vector<Rim> rims;
  pool::vector<Vector> points;
};

Landmarks landmarks_of(const Shape& shape) {
  Landmarks marks{rims_of(shape)};
  for (std::size_t i = 0; i < marks.rims.size(); ++i) {
    marks.points.push_back(marks.rims[i].at(0));
    for (std::size_t j = 0; shape.is_compound() && j < i; ++j) {
      for (const Vector& corner : meetings(marks.rims[i], marks.rims[j]))
        marks.points.push_back(corner);
    }
  }
  std::erase_if(marks.points,
                [&](const Vector& p) { return shape.is_compound() && covers(shape, p).is(false); });
  return marks;
}

/// The rest of the sky does not include the shape's boundary, so its landmarks lie just off that.
Landmarks landmarks_outside(const Shape& shape) {
  Landmarks marks;
  const auto add = [&](const Rim& rim, double outwards, double turn) {
    const Rim moved{rim.centre, rim.radius + outwards, rim.start};
    const auto repeats = [&](const Rim& other) {
      return (within(other.centre, moved.centre, 0) && equals(other.radius, moved.radius)).is(true);
    };
    if (std::ranges::none_of(marks.rims, repeats)) marks.rims.push_back(moved);
    marks.points.push_back(moved.at(turn));
  };
  if (!shape.is_compound()) {
    for (const Rim& rim : rims_of(shape)) {
      add(rim, clearance, 0);
      if (shape.is_polygonal()) add(rim, -clearance, 0);
    }
    return marks;
  }
  for (const Arc& arc : arcs_of(shape))
    add(arc.rim, arc.sense * clearance, (arc.from + arc.to) / 2);
  return marks;
}

/// Whether `test` holds at any witness of what two parts of the sky have in common.
template <typename Test>
Truth any_witness(const Landmarks& a, const Landmarks& b, SourceRange range, Test test) {
  constexpr std::size_t most_per_row = 64;
  const auto varies = [](const Rim& rim) {
    return !rim.centre.is_constant() || !rim.radius.is_constant();
  };
  const bool per_row = std::ranges::any_of(a.rims, varies) || std::ranges::any_of(b.rims, varies);
  if (per_row && a.rims.size() * b.rims.size() > most_per_row) {
    throw Error("shape-too-complex"_code, range,
                fmt::format("each row would compare {} pairs of edges, and the limit here is {}",
                            a.rims.size() * b.rims.size(), most_per_row),
                "a region of any size can be tested against points");
  }
  pool::vector<Truth> results;
  const auto found_at = [&](const Vector& witness) {
    results.push_back(test(witness));
    return results.back().is(true);
  };
  if (std::ranges::any_of(a.points, found_at) || std::ranges::any_of(b.points, found_at))
    return true;
  for (const Rim& one : a.rims) {
    for (const Rim& other : b.rims) {
      if (std::ranges::any_of(varies(one) ? meetings(other, one) : meetings(one, other), found_at))
        return true;
    }
  }
  return any(results);
}

}  // namespace

Truth compound_intersects(const Shape& a, const Shape& b) {
  return any_witness(landmarks_of(a), landmarks_of(b), b.range,
                     [&](const Vector& p) { return covers(b, p) && covers(a, p); });
}

Truth compound_contains(const Shape& inner, const Shape& outer) {
  return !any_witness(landmarks_of(inner), landmarks_outside(outer), outer.range,
                      [&](const Vector& p) { return covers(inner, p) && !covers(outer, p); });
}

// Green's theorem.
Moments compound_moments(const Shape& shape) {
  const Position first = position_of(rims_of(shape)[0].at(0));
  const Vector apex = position_at(first.lon + 0.0414214, first.lat + 0.0618034).vector;
  const std::vector<Arc> arcs = arcs_of(shape);
  const Vector origin = arcs.empty() ? apex : arcs[0].rim.at(arcs[0].from);
  const bool flat = std::ranges::all_of(
      arcs, [&](const Arc& arc) { return within(arc.rim.at(arc.to), origin, 3e-5).is(true); });
  const auto position = flat ? swept_flat_position : swept_position;
  Moments total{covers(shape, -apex).is(true) ? 4 * pi : 0, {}};
  for (const auto& [rim, from, to, sense] : arcs) {
    total = {total.area + sense * swept_area(rim, from, to, apex),
             total.direction + sense * position(rim, from, to, origin)};
  }
  // A chord and its arc may pass on either side of the apex's antipode, which costs a whole sky.
  if (total.area.value() < -1e-9) total.area = total.area + 4 * pi;
  if (total.area.value() > 4 * pi + 1e-9) total.area = total.area - 4 * pi;
  total.area = greatest({total.area, 0});
  if (!flat && length(total.direction).value() <= 1e-12 * total.area.value()) total.direction = {};
  return total;
}

}  // namespace adql::geometry
