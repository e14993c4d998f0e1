#pragma once

#include <array>
#include <cstdint>
#include <vector>

// HEALPix in the NESTED scheme (Gorski et al. 2005, ApJ 622, 759). Angles are in degrees.

namespace adql::healpix {

constexpr int deepest_order = 29;

struct Direction {
  double lon = 0;
  double lat = 0;
};

double angle_between(const Direction& a, const Direction& b);

struct Cell {
  int order = 0;
  std::int64_t index = 0;

  /// The cells of the deepest order that it is made of are those from first() up to end().
  std::int64_t first() const { return index << (2 * (deepest_order - order)); }
  std::int64_t end() const { return (index + 1) << (2 * (deepest_order - order)); }

  std::array<Cell, 4> children() const;
  Direction centre() const;
  /// No point of the cell is further than this from its centre.
  double reach() const;
};

std::vector<Cell> base_cells();

/// A place on one of the twelve faces, from which its cell of any order is quickly found.
class FacePlace {
 public:
  /// `place` must be finite, with a latitude from -90 to 90.
  explicit FacePlace(const Direction& place);

  Cell cell(int order) const;
  /// No point outside its cell of that order is nearer to it than this.
  double room(int order) const;

 private:
  std::int64_t face_;
  double x_, y_;  ///< From 0 to 1, from the southern corner to the eastern and to the western one.
};

inline Cell cell_at(const Direction& place, int order) {
  return FacePlace(place).cell(order);
}

}  // namespace adql::healpix
