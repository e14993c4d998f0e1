#pragma once

#include <span>
#include <vector>

namespace adql {

/// Tests points against a polygon in a time that grows with the logarithm of its size.
///
/// It finds the winding sum of geometry::Ring. Runs of edges form a binary tree, and each has a
/// bounding cap. Seen from outside that cap, a run adds as much as one edge between its ends would,
/// plus the area between the two, which is a constant.
class SkyPolygon {
 public:
  struct Vector {
    double x, y, z;
  };

  /// The longitude and the latitude of each vertex in turn, in degrees.
  explicit SkyPolygon(std::span<const double> coordinates);

  /// `p` has length 1.
  bool covers(const Vector& p, bool with_boundary) const;

 private:
  struct Run {
    Vector from, to;
    Vector pole;  ///< from x to
    double chord;
    Vector centre;
    double least_cosine;  ///< Of the angle from the centre, within the cap. Below -1 for no cap.
    double excess;
    std::size_t second_half;  ///< The first follows it directly. 0 for a single edge.
  };

  void add_run(std::span<const Vector> vertices);
  double winding(std::size_t run, const Vector& p, bool& touches) const;

  std::vector<Run> runs_;
};

}  // namespace adql
