#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "schema/healpix.h"

namespace adql {

/// A part of the sky, as a Multi-Order Coverage map of HEALPix cells in ICRS.
class Moc {
 public:
  /// Reads the ASCII form, such as "3/1-5 4/30". Throws Error.
  explicit Moc(std::string_view ascii);
  explicit Moc(const std::vector<healpix::Cell>& cells);

  /// The fewest that make it up, in the order of the NESTED scheme.
  std::vector<healpix::Cell> cells() const;
  std::string to_ascii() const;

  /// False only if no point of the cone is covered. Angles are in degrees.
  bool may_overlap(double lon, double lat, double radius) const;

 private:
  /// Half open, in cells of the deepest order.
  using Range = std::pair<std::int64_t, std::int64_t>;

  void set_ranges(std::vector<Range> ranges);
  bool may_overlap(const healpix::Direction& centre, double radius,
                   const healpix::Cell& cell) const;

  std::vector<Range> ranges_;  ///< Sorted and separate.
};

}  // namespace adql
