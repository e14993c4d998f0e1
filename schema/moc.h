#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

namespace adql {

/// A part of the sky, as a Multi-Order Coverage map of HEALPix cells in ICRS.
class Moc {
 public:
  /// Reads the ASCII form, such as "3/1-5 4/30". Throws Error.
  explicit Moc(std::string_view ascii);

  /// False only if no point of the cone is covered. Angles are in degrees.
  bool may_overlap(double lon, double lat, double radius) const;

 private:
  struct Cone;
  bool may_overlap(const Cone& cone, int order, std::int64_t cell) const;

  /// Sorted, separate and half open, in cells of the deepest order.
  std::vector<std::pair<std::int64_t, std::int64_t>> ranges_;
};

}  // namespace adql
