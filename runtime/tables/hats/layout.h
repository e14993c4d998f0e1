#pragma once

#include <cstdint>
#include <vector>

#include "schema/healpix.h"

namespace adql::hats {

/// Chooses the partitions of a new catalogue, from how many rows there are in each small cell.
class Layout {
 public:
  /// Takes a row's cell of order 29.
  void count(std::int64_t cell);

  /// Sorted cells that cover the whole sky. Unless it is of the finest order, none has more than
  /// `most_rows`. Some have no rows, but may yet need a margin.
  std::vector<healpix::Cell> cells(std::int64_t most_rows) const;

 private:
  static constexpr int finest_order = 10;
  /// Of cells of the finest order, in blocks that are made when they are first needed.
  std::vector<std::vector<std::uint32_t>> counts_ = decltype(counts_)(12 << 8);
};

}  // namespace adql::hats
