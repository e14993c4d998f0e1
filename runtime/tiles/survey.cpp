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
    const healpix::Cell cell = healpix::cell_at({lons[i], lats[i]}, listed_order);
    ++counts_[static_cast<std::size_t>(cell.index >> (2 * (listed_order - histogram_order)))];
    if (first_cells_.size() <= most_listed_rows) first_cells_.push_back(cell);
  }
}

std::vector<Density::Bin> SkySurvey::bins() const {
  std::vector<Density::Bin> bins;
  for (std::size_t i = 0; i < counts_.size(); ++i) {
    const healpix::Cell cell{histogram_order, static_cast<std::int64_t>(i)};
    if (counts_[i] > 0) bins.push_back({cell, static_cast<double>(counts_[i])});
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
