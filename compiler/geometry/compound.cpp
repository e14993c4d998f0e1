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
std::vector<Vector> meetings(const Rim& a, const Rim& b) {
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
                                   root(greatest({sine(half) * sine(half - b.radius), speck})));
  return {facing.at(turn), facing.at(-turn)};
}

/// Whether `test` holds at any witness of the regions that `rims` bound.
template <typename Test>
Truth any_witness(const std::vector<Rim>& rims, SourceRange range, Test test) {
  constexpr std::size_t most_per_row = 150;
  std::vector<Truth> results;
  const auto found_at = [&](const Vector& witness) {
    const Truth result = test(witness);
    if (!result.is(false)) results.push_back(result);
    if (results.size() > most_per_row) {
      throw Error("shape-too-complex"_code, range,
                  "this region has too many edges to compare with a shape that differs in each row",
                  "a region of any size can be tested against points");
    }
    return result.is(true);
  };
  for (std::size_t i = 0; i < rims.size(); ++i) {
    if (found_at(rims[i].at(0))) return true;
    for (std::size_t j = 0; j < i; ++j) {
      if (std::ranges::any_of(meetings(rims[i], rims[j]), found_at)) return true;
    }
  }
  return any(results);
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

/// The area that an arc sweeps out, seen from `apex`, and its share of the integral of position.
Moments arc_moments(const Rim& rim, double from, double to, const Vector& apex) {
  const Vector a = rim.at(from);
  const Vector b = rim.at(to);
  const bool wide = rim.radius.value() > pi / 2;
  const Scalar rise = wide ? -square(cosine(rim.radius / 2)) : square(sine(rim.radius / 2));
  const Scalar segment =
      2 * rise * (to - from) - triangle_area(wide ? -rim.centre : rim.centre, a, b);
  return {triangle_area(apex, a, b) + segment,
          (square(sine(rim.radius)) * (to - from)) * rim.centre +
              cosine(rim.radius) * cross(rim.centre, b - a)};
}

}  // namespace

Truth compound_intersects(const Shape& a, const Shape& b) {
  std::vector<Rim> rims = rims_of(a);
  for (const Rim& rim : rims_of(b)) rims.push_back(rim);
  return any_witness(rims, b.range, [&](const Vector& p) { return covers(b, p) && covers(a, p); });
}

Truth compound_contains(const Shape& inner, const Shape& outer) {
  // What sticks out does not include the outer boundary, so its witnesses lie just off that.
  std::vector<Rim> rims = rims_of(inner);
  for (const Rim& rim : rims_of(outer)) {
    rims.push_back({rim.centre, rim.radius + clearance, rim.start});
    rims.push_back({rim.centre, rim.radius - clearance, rim.start});
  }
  return !any_witness(rims, outer.range,
                      [&](const Vector& p) { return covers(inner, p) && !covers(outer, p); });
}

// Green's theorem, over the arcs that have the region on just one side.
Moments compound_moments(const Shape& shape) {
  std::vector<Rim> rims;
  for (const Rim& rim : rims_of(shape)) {
    const auto repeats = [&](const Rim& other) { return same_rim(rim, other); };
    if (std::ranges::none_of(rims, repeats)) rims.push_back(rim);
  }
  const Position first = position_of(rims[0].at(0));
  const Vector apex = position_at(first.lon + 0.0414214, first.lat + 0.0618034).vector;
  Moments total{covers(shape, -apex).is(true) ? 4 * pi : 0, {}};
  for (const Rim& rim : rims) {
    const std::vector<double> cuts = cuts_of(rim, rims);
    for (std::size_t i = 1; i < cuts.size(); ++i) {
      const auto covered = [&](double outwards) {
        return covers(shape, rim.at((cuts[i - 1] + cuts[i]) / 2, outwards)).is(true) ? 1.0 : 0.0;
      };
      const double sense = covered(-clearance) - covered(clearance);
      const Moments arc = arc_moments(rim, cuts[i - 1], cuts[i], apex);
      total = {total.area + sense * arc.area, total.direction + sense * arc.direction};
    }
  }
  // A chord and its arc may pass on either side of the apex's antipode, which costs a whole sky.
  if (total.area.value() < -1e-9) total.area = total.area + 4 * pi;
  if (total.area.value() > 4 * pi + 1e-9) total.area = total.area - 4 * pi;
  total.area = greatest({total.area, 0});
  if (length(total.direction).value() <= 1e-12 * total.area.value()) total.direction = {};
  return total;
}

}  // namespace adql::geometry
