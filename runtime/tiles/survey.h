#pragma once

#include <vector>

#include "adql/runtime/rows/rows.h"
#include "plan/tiles/tiling.h"

namespace adql::tiles {

/// Learns where on the sky an input's rows lie, as they pass.
class SkySurvey {
 public:
  /// Takes the columns that place a row.
  SkySurvey(std::size_t lon, std::size_t lat) : lon_(lon), lat_(lat) {}

  void add(const Batch& batch);

  /// The cells that have rows, of order `histogram_order`.
  std::vector<Density::Bin> bins() const;
  /// Holds all the positions. It fits them closely if they are few, as in a list of targets.
  Moc coverage() const;

 private:
  void mark_cells_around(const healpix::Direction& place);

  std::size_t lon_, lat_;
  std::vector<double> counts_ = std::vector<double>(12 << (2 * histogram_order));
  std::vector<healpix::Cell> first_cells_;
};

}  // namespace adql::tiles
