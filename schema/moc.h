#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "adql/base/diagnostic.h"
#include "schema/healpix.h"

namespace adql {

/// A part of the sky, as a Multi-Order Coverage map of HEALPix cells in ICRS. Angles are degrees.
class Moc {
 public:
  /// Half open, in cells of the deepest order.
  using Range = std::pair<std::int64_t, std::int64_t>;
  enum class Overlap : std::uint8_t { None, Part, All };

  /// With no part of the sky.
  Moc() = default;
  /// Reads the ASCII form, such as "3/1-5 4/30". Throws an Error of that code.
  explicit Moc(std::string_view ascii, Code code = "bad-coverage"_code);
  explicit Moc(const std::vector<healpix::Cell>& cells);
  /// They may be in any order, and overlap.
  explicit Moc(std::vector<Range> ranges);

  /// Holds all of a cone, and a little more.
  static Moc around(const healpix::Direction& centre, double radius);

  bool operator==(const Moc&) const = default;
  Moc operator|(const Moc& other) const;
  Moc operator&(const Moc& other) const;
  /// The rest of the sky.
  Moc operator~() const;
  /// Holds all that is within `radius` of this, and a little more.
  Moc widened(double radius) const;

  /// Sorted and separate.
  const std::vector<Range>& ranges() const { return ranges_; }
  /// The fewest that make it up, in the order of the NESTED scheme.
  std::vector<healpix::Cell> cells() const;
  /// The order of the smallest of those.
  int order() const;
  /// The usual text, which lists those cells.
  std::string to_ascii() const;
  /// Text that lists the ranges, all in one order. It is quicker to write and to read.
  std::string ranges_as_ascii() const;

  double share_of_sky() const;
  Overlap overlap(const Range& range) const;
  Overlap overlap(const healpix::Cell& cell) const {
    return overlap(Range(cell.first(), cell.end()));
  }
  /// `place` must be on the sky.
  bool holds(const healpix::Direction& place) const;
  /// False only if no point of the cone is covered.
  bool may_overlap(double lon, double lat, double radius) const;

 private:
  bool may_overlap(const healpix::Direction& centre, double radius,
                   const healpix::Cell& cell) const;

  std::vector<Range> ranges_;
  /// For each step of 2^step_bits_ cells from the first range's start, the first range that ends
  /// after it. A search of all the ranges would miss the cache at each of its steps.
  std::vector<std::uint32_t> first_in_step_;
  int step_bits_ = 0;
};

}  // namespace adql
