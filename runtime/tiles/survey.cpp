#include "runtime/tiles/survey.h"

#include <algorithm>

#include "compiler/geometry/sphere.h"
#include "runtime/rows/batches.h"

namespace adql::tiles {
namespace {

constexpr std::size_t most_listed_rows = 100'000;
constexpr int listed_order = 12;

}  // namespace

void SkySurvey::add(const Batch& batch) {
  const std::vector<double> lons = numbers_of(batch.columns[lon_], batch.rows);
  const std::vector<double> lats = numbers_of(batch.columns[lat_], batch.rows);
  for (std::size_t i = 0; i < batch.rows; ++i) {
    if (!geometry::is_sky_position(lons[i], lats[i])) continue;
    const healpix::FacePlace place({lons[i], lats[i]});
    counts_[static_cast<std::size_t>(place.cell(histogram_order).index)] += 1;
    if (place.room(histogram_order) < rounding) mark_cells_around({lons[i], lats[i]});
    if (first_cells_.size() <= most_listed_rows) first_cells_.push_back(place.cell(listed_order));
  }
}

/// An engine that counts the rows again may round one on an edge into the next cell. Unless that
/// cell is known to have rows too, the row could drop out of both counts.
void SkySurvey::mark_cells_around(const healpix::Direction& place) {
  constexpr double trace = 1e-6;
  for (const healpix::Direction& rounded : roundings_of(place)) {
    const auto index = static_cast<std::size_t>(healpix::cell_at(rounded, histogram_order).index);
    counts_[index] = std::max(counts_[index], trace);
  }
}

std::vector<Density::Bin> SkySurvey::bins() const {
  std::vector<Density::Bin> bins;
  for (std::size_t i = 0; i < counts_.size(); ++i) {
    const healpix::Cell cell{histogram_order, static_cast<std::int64_t>(i)};
    if (counts_[i] > 0) bins.push_back({cell, counts_[i]});
  }
  return bins;
}

Moc SkySurvey::coverage() const {
  constexpr std::size_t most_cells = 4000;
  std::vector<healpix::Cell> cells = first_cells_;
  if (cells.size() > most_listed_rows) cells = Density(bins()).coverage().cells();
  for (int order = listed_order;; --order) {
    for (healpix::Cell& cell : cells) {
      if (cell.order > order) cell = {order, cell.index >> (2 * (cell.order - order))};
    }
    Moc covered(cells);
    cells = covered.cells();
    if (cells.size() <= most_cells) return covered;
  }
}

}  // namespace adql::tiles
