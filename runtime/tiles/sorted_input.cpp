#include "runtime/tiles/sorted_input.h"

#include <utility>

#include "compiler/geometry/sphere.h"

namespace adql::tiles {

std::int64_t Placement::route(const Batch& batch, std::vector<SpoolSorter::Route>& routes) const {
  const std::vector<double> lons = numbers_of(batch.columns[lon], batch.rows);
  const std::vector<double> lats = numbers_of(batch.columns[lat], batch.rows);
  std::int64_t left_out = 0;
  std::vector<std::size_t> found;
  for (std::uint32_t row = 0; row < batch.rows; ++row, found.clear()) {
    const healpix::Direction place{lons[row], lats[row]};
    const bool is_on_sky = geometry::is_sky_position(place.lon, place.lat);
    if (margin) {
      if (is_on_sky) map.find_near(place, *margin, found);
    } else if (const auto owner = map.owner(is_on_sky ? std::optional(place) : std::nullopt)) {
      found.push_back(*owner);
    }
    if (found.empty()) ++left_out;
    for (const std::size_t tile : found) routes.push_back({tile, row});
  }
  return left_out;
}

SortedInput::SortedInput(Table table, const Placement& placement, std::set<std::size_t> skipped)
    : table_(std::move(table)),
      placement_(placement),
      skipped_(std::move(skipped)),
      sorter_(table_, placement.map.size()) {}

std::int64_t SortedInput::add(Batch batch) {
  std::vector<SpoolSorter::Route> routes;
  const std::int64_t left_out = placement_.route(batch, routes);
  std::erase_if(routes, [&](const auto& route) { return skipped_.contains(route.spool); });
  batch.columns.resize(table_.columns.size());
  sorter_.add(batch, routes);
  return left_out;
}

void SortedInput::finish() {
  while (tiles_.size() < placement_.map.size()) tiles_.push_back(sorter_.take(tiles_.size()));
}

bool SortedInput::put(Engine& engine, std::size_t tile, const Cancellation& cancellation) {
  engine.load(table_, *tiles_[tile].read(), cancellation);
  return tiles_[tile].size() > 0;
}

}  // namespace adql::tiles
