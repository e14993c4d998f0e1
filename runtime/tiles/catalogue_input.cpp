#include "runtime/tiles/catalogue_input.h"

#include <algorithm>
#include <map>

#include "compiler/geometry/sphere.h"
#include "runtime/rows/concatenate.h"

namespace adql::tiles {
namespace {

using healpix::Cell;
using healpix::Direction;

constexpr std::size_t most_rims = 200;
constexpr std::size_t edge_bytes_in_memory = std::size_t{1} << 20U;

}  // namespace

CatalogueInput::CatalogueInput(Table table, hats::Scan scan, const TileMap& map,
                               std::optional<double> margin, const Cancellation& cancellation)
    : table_(std::move(table)),
      scan_(std::move(scan)),
      partitions_(scan_.catalogue->partitions),
      map_(map),
      margin_(margin),
      cancellation_(cancellation),
      margins_(margin ? scan_.catalogue->margin_for(*margin) : std::nullopt) {}

bool CatalogueInput::put(Engine& engine, std::size_t tile, const Cancellation& cancellation) {
  const std::vector<Piece> pieces = pieces_of(map_.cells_of(tile));
  const auto open = [pieces](std::size_t i, const Cancellation& own) { return pieces[i](own); };
  engine.stream(table_, [this, open, count = pieces.size(), &cancellation] {
    return concatenate(table_, count, open, cancellation);
  });
  return !pieces.empty();
}

std::vector<CatalogueInput::Piece> CatalogueInput::pieces_of(const Moc& tile) {
  const Moc& selected = scan_.selection.region;
  const Moc near = margin_ ? tile.widened(*margin_) : tile;
  const std::vector<Cell> under = partitions_.cells_in(tile);
  const Moc covered(under);
  // A catalogue need not have margins for the sky in which it has no partition.
  const bool uses_margins = margins_ && (tile & ~covered) == Moc();

  std::vector<Piece> pieces;
  for (const Cell& cell : partitions_.cells_in(near & selected)) {
    const bool is_neighbour = covered.overlap(cell) == Moc::Overlap::None;
    const bool has_thin_rim =
        margin_ < cell.reach() / 100 && selected.overlap(cell) == Moc::Overlap::All;
    if (is_neighbour && uses_margins) continue;
    if (is_neighbour && has_thin_rim) {
      pieces.emplace_back([this, cell](const Cancellation&) { return rim_of(cell).read(); });
    } else {
      pieces.push_back(piece(partitions_, cell, near));
    }
  }
  if (uses_margins && (near & selected & ~covered) != Moc()) {
    pieces.emplace_back(
        [this, under](const Cancellation& own) { return margins_of(under, own).read(); });
  }
  return pieces;
}

CatalogueInput::Piece CatalogueInput::piece(const hats::Dataset& dataset, const Cell& cell,
                                            const Moc& region) const {
  return [this, &dataset, cell, region](const Cancellation& cancellation) {
    return scan_.read(dataset, cell, region, cancellation);
  };
}

/// The rows around some partitions, each once. One near a corner is in several of their margins.
Spool CatalogueInput::margins_of(const std::vector<Cell>& cells,
                                 const Cancellation& cancellation) const {
  const Moc outside = ~Moc(cells);
  Spool rows(table_, edge_bytes_in_memory);
  std::map<std::pair<double, double>, const Cell*> first_found_in;
  for (const Cell& cell : cells) {
    if (!margins_ || !margins_->has(cell)) continue;
    const auto is_new = [&](const Direction& at) {
      return cells.size() == 1 ||
             first_found_in.try_emplace({at.lon, at.lat}, &cell).first->second == &cell;
    };
    keep_rows(*scan_.read(*margins_, cell, outside, cancellation), is_new, rows);
  }
  return rows;
}

/// The rows of a partition that are within the margin of its edge. They serve all its neighbours,
/// so it is read once for them, and not once for each.
Spool CatalogueInput::rim_of(const Cell& cell) {
  const auto read = [this, cell] {
    const auto is_near_edge = [&](const Direction& at) {
      return healpix::FacePlace(at).room(cell.order) <= margin_.value_or(0) + edge_slack;
    };
    Spool rows(table_, edge_bytes_in_memory);
    keep_rows(*scan_.read(partitions_, cell, ~Moc(), cancellation_), is_near_edge, rows);
    return rows;
  };
  std::unique_lock lock(mutex_);
  const auto known = std::ranges::find(rims_, cell.first(), [](auto& rim) { return rim.first; });
  const std::shared_future<Spool> rim =
      known != rims_.end() ? known->second : std::async(std::launch::deferred, read).share();
  if (known != rims_.end()) rims_.erase(known);
  rims_.emplace_back(cell.first(), rim);
  if (rims_.size() > most_rims) rims_.pop_front();
  lock.unlock();
  return rim.get();
}

void CatalogueInput::keep_rows(RowReader& rows, const std::function<bool(const Direction&)>& test,
                               Spool& kept) const {
  const auto angles = [&](const Batch& batch, std::size_t column) {
    const auto place = std::ranges::find(scan_.columns, column) - scan_.columns.begin();
    return numbers_of(batch.columns.at(static_cast<std::size_t>(place)), batch.rows);
  };
  BatchBuilder passed(table_.columns);
  std::vector<std::uint32_t> chosen;
  for (Batch batch; rows.next_batch(batch); chosen.clear()) {
    const std::vector<double> lons = angles(batch, scan_.catalogue->lon);
    const std::vector<double> lats = angles(batch, scan_.catalogue->lat);
    for (std::uint32_t i = 0; i < batch.rows; ++i) {
      if (geometry::is_sky_position(lons[i], lats[i]) && test({lons[i], lats[i]}))
        chosen.push_back(i);
    }
    passed.add(batch, chosen);
    if (passed.is_full()) kept.add(passed.finish());
  }
  if (passed.rows() > 0) kept.add(passed.finish());
}

}  // namespace adql::tiles
