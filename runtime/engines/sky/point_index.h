#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <vector>

namespace adql {

/// Finds the rows near a position. It takes 16 bytes a row. All angles are degrees.
///
/// Rows are sorted by zone of latitude and then by longitude. Each may have a reach of its own,
/// which adds to the radius of a search; rows of like reach are kept together, so a huge one slows
/// no other.
class PointIndex {
 public:
  /// Passes over what is not a position.
  void add(std::uint32_t row, double lon, double lat, double reach);
  /// Call it once, after the last add().
  void sort();
  /// Appends, once each, the rows within `radius` plus their reach, and any that miss by under a
  /// milliarcsecond.
  void find(double lon, double lat, double radius, std::vector<std::uint32_t>& rows) const;

 private:
  /// Angles are in units of 2^-32 turn, so that longitudes wrap by themselves.
  struct Point {
    std::uint32_t lon;
    std::int32_t lat;
    std::uint32_t row;
    float reach;
  };

  struct Group {
    std::deque<Point> unsorted;
    std::vector<Point> points;
    std::vector<std::uint32_t> zone_starts;
    double reach = 0;  ///< The largest.

    void sort();
    void find(const Point& centre, double radius, std::vector<std::uint32_t>& rows) const;
  };

  static bool are_close(const Point& a, const Point& b, double radius);

  std::array<Group, 8> groups_;
};

}  // namespace adql
