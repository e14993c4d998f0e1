#include "plan/tiles/tiling.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <queue>

#include "adql/base/diagnostic.h"

namespace adql::tiles {
namespace {

using healpix::Cell;
using healpix::Direction;

struct CellGroup {
  std::vector<Cell> cells;
  double rows = 0;
};

/// Merges the two neighbouring groups with the fewest rows, until only `count` are left.
void merge_down(std::vector<CellGroup>& groups, std::size_t count) {
  while (groups.size() > count) {
    const auto pair_rows = [&](std::size_t i) { return groups[i].rows + groups[i + 1].rows; };
    std::size_t lightest = 0;
    for (std::size_t i = 1; i + 1 < groups.size(); ++i) {
      if (pair_rows(i) < pair_rows(lightest)) lightest = i;
    }
    const auto next = groups.begin() + static_cast<std::ptrdiff_t>(lightest) + 1;
    groups[lightest].cells.insert(groups[lightest].cells.end(), next->cells.begin(),
                                  next->cells.end());
    groups[lightest].rows += next->rows;
    groups.erase(next);
  }
}

/// Whether rows of `first` in a cell can be in the result. `partners` is the coverage of `second`.
bool needs_tile(const Cell& cell, const Density& first, const Density& second, const Moc& partners,
                bool keep_all, double margin) {
  if (first.rows_in(cell) <= 0) return false;
  if (keep_all || second.rows_in(cell) > 0) return true;
  const Direction centre = cell.centre();
  if (!partners.may_overlap(centre.lon, centre.lat, cell.reach() + margin + edge_slack))
    return false;
  // The circle around a large cell takes in much that is far from its rows.
  return cell.order >= histogram_order ||
         std::ranges::any_of(cell.children(), [&](const Cell& child) {
           return needs_tile(child, first, second, partners, keep_all, margin);
         });
}

}  // namespace

Density::Density(std::vector<Bin> bins) : bins_(std::move(bins)), before_{0} {
  std::ranges::sort(bins_, {}, [](const Bin& bin) { return bin.cell.first(); });
  for (const Bin& bin : bins_) before_.push_back(before_.back() + bin.rows);
}

double Density::rows_in(const Cell& cell) const {
  const auto ending_after = [&](std::int64_t place) {
    const auto end_of = [](const Bin& bin) { return bin.cell.end(); };
    return static_cast<std::size_t>(std::ranges::upper_bound(bins_, place, {}, end_of) -
                                    bins_.begin());
  };
  const std::size_t first = ending_after(cell.first());
  if (first == bins_.size() || bins_[first].cell.first() >= cell.end()) return 0;
  const int deeper = cell.order - bins_[first].cell.order;
  if (deeper >= 0) return std::ldexp(bins_[first].rows, -2 * deeper);
  return before_[ending_after(cell.end())] - before_[first];
}

Moc Density::coverage() const {
  std::vector<Cell> cells;
  cells.reserve(bins_.size());
  for (const Bin& bin : bins_) cells.push_back(bin.cell);
  return Moc(cells);
}

TileSizes tile_sizes(double rows, double most_rows, std::size_t threads) {
  // Each thread needs several tiles if all are to end together, but a tile costs time to start.
  const double usual = std::clamp(rows / static_cast<double>(8 * threads),
                                  std::min(100'000.0, most_rows / 4), most_rows / 4);
  return {static_cast<std::size_t>(rows / usual) + 1, most_rows};
}

std::vector<Tile> cut_tiles(const Density& first, const Density& second, bool keep_all,
                            double margin, const TileSizes& sizes) {
  const Moc partners = second.coverage();
  const auto lighter = [](const Density::Bin& a, const Density::Bin& b) {
    return std::pair(a.rows, a.cell.first()) < std::pair(b.rows, b.cell.first());
  };
  std::priority_queue<Density::Bin, std::vector<Density::Bin>, decltype(lighter)> open(lighter);
  const auto consider = [&](const Cell& cell) {
    if (needs_tile(cell, first, second, partners, keep_all, margin))
      open.push({cell, first.rows_in(cell) + second.rows_in(cell)});
  };
  std::ranges::for_each(healpix::base_cells(), consider);

  std::vector<CellGroup> groups;
  while (!open.empty()) {
    const auto [cell, rows] = open.top();
    // A tile much smaller than its margin would fetch the same rows as its neighbours.
    const bool splits =
        (sizes.most_rows ? rows > *sizes.most_rows : open.size() + groups.size() < sizes.count) &&
        rows > 1 && cell.reach() > 2 * margin + 100 * edge_slack;
    open.pop();
    if (splits) std::ranges::for_each(cell.children(), consider);
    if (!splits) groups.push_back({{cell}, rows});
  }
  std::ranges::sort(groups, {}, [](const CellGroup& group) { return group.cells[0].first(); });
  merge_down(groups, sizes.count);

  std::vector<Tile> tiles;
  tiles.reserve(groups.size());
  for (const CellGroup& group : groups)
    tiles.push_back({Moc(group.cells).to_ascii(), std::llround(group.rows)});
  return tiles;
}

std::array<Direction, 9> roundings_of(const Direction& place) {
  std::array<Direction, 9> places;
  std::size_t count = 0;
  for (const double east : {0.0, rounding, -rounding}) {
    // The steps differ, so that none of them runs along a cell's slanting edge.
    for (const double north : {0.0, 1.3 * rounding, -1.3 * rounding})
      places.at(count++) = {place.lon + east, std::clamp(place.lat + north, -90.0, 90.0)};
  }
  return places;
}

TileMap::TileMap(const std::vector<Tile>& tiles) {
  for (std::size_t tile = 0; tile < tiles.size(); ++tile) {
    cells_.push_back(Moc(tiles[tile].cells).cells());
    if (cells_.back().empty()) unplaced_ = tile;
    for (const Cell& cell : cells_.back()) tile_cells_.push_back({cell, tile});
  }
  std::ranges::sort(tile_cells_, {},
                    [](const TileCell& tile_cell) { return tile_cell.cell.first(); });
  const auto overlap = std::ranges::adjacent_find(
      tile_cells_,
      [](const TileCell& a, const TileCell& b) { return a.cell.end() > b.cell.first(); });
  if (overlap == tile_cells_.end()) return;
  throw Error("bad-plan"_code,
              fmt::format("the tiles '{}' and '{}' overlap", tiles[overlap[0].tile].cells,
                          tiles[overlap[1].tile].cells));
}

const TileMap::TileCell* TileMap::tile_cell_in(const Cell& cell) const {
  const auto tile_cell = std::ranges::upper_bound(
      tile_cells_, cell.first(), {}, [](const TileCell& each) { return each.cell.end(); });
  return tile_cell != tile_cells_.end() && tile_cell->cell.first() < cell.end() ? &*tile_cell
                                                                                : nullptr;
}

std::optional<std::size_t> TileMap::owner(const std::optional<Direction>& place) const {
  if (!place) return unplaced_;
  // The engine that counted the rows may have rounded one on an edge into the next cell, leaving no
  // tile on this side.
  for (const Direction& rounded : roundings_of(*place)) {
    if (const TileCell* tile_cell = tile_cell_in(cell_at(rounded, healpix::deepest_order)))
      return tile_cell->tile;
  }
  return std::nullopt;
}

void TileMap::find_near(const Direction& place, double margin,
                        std::vector<std::size_t>& found) const {
  found.clear();
  const Cone cone{place, margin + edge_slack};
  const healpix::FacePlace at(place);
  const TileCell* home = tile_cell_in(at.cell(healpix::deepest_order));
  if (home != nullptr && at.room(home->cell.order) > cone.radius) {
    found.push_back(home->tile);
    return;
  }
  for (const Cell& face : healpix::base_cells()) search(cone, face, found);
}

void TileMap::search(const Cone& cone, const Cell& cell, std::vector<std::size_t>& found) const {
  const TileCell* tile_cell = tile_cell_in(cell);
  if (tile_cell == nullptr ||
      angle_between(cell.centre(), cone.centre) > cone.radius + cell.reach())
    return;
  const bool whole = tile_cell->cell.order <= cell.order;
  if (whole && std::ranges::count(found, tile_cell->tile) > 0) return;
  // The circles around a tile's parts fit it more closely than the circle around all of it.
  if (cell.order >= std::min(tile_cell->cell.order + 3, healpix::deepest_order)) {
    found.push_back(tile_cell->tile);
    return;
  }
  for (const Cell& child : cell.children()) search(cone, child, found);
}

std::optional<Cell> TileMap::find_gap(const Density& first, const Density& second, bool keep_all,
                                      double margin) const {
  const Moc partners = second.coverage();
  for (std::vector<Cell> cells = healpix::base_cells(); !cells.empty();) {
    const Cell cell = cells.back();
    cells.pop_back();
    const TileCell* tile_cell = tile_cell_in(cell);
    if ((tile_cell != nullptr && tile_cell->cell.order <= cell.order) ||
        !needs_tile(cell, first, second, partners, keep_all, margin)) {
      continue;
    }
    // The parts of a cell may each need no tile, although the whole seems to.
    constexpr int finest_order = 20;
    if (tile_cell == nullptr && cell.order >= finest_order) return cell;
    const auto children = cell.children();
    cells.insert(cells.end(), children.begin(), children.end());
  }
  return std::nullopt;
}

std::optional<TileMap::Cone> TileMap::cone_around(std::size_t tile) const {
  return cone_around(cells_[tile]);
}

std::optional<TileMap::Cone> TileMap::cone_around_all() const {
  std::vector<Cell> cells(tile_cells_.size());
  std::ranges::transform(tile_cells_, cells.begin(), &TileCell::cell);
  return cone_around(cells);
}

std::optional<TileMap::Cone> TileMap::cone_around(const std::vector<Cell>& cells) {
  if (cells.empty()) return std::nullopt;
  Cone cone{std::ranges::min(cells, {}, &Cell::order).centre()};
  for (const Cell& cell : cells) {
    const int deeper = std::min(3, healpix::deepest_order - cell.order);
    for (std::int64_t i = 0; i < std::int64_t{1} << (2 * deeper); ++i) {
      const Cell part{cell.order + deeper, (cell.index << (2 * deeper)) + i};
      cone.radius = std::max(cone.radius, angle_between(cone.centre, part.centre()) + part.reach());
    }
  }
  return cone;
}

}  // namespace adql::tiles
