#pragma once

#include <deque>
#include <future>
#include <mutex>
#include <optional>
#include <utility>

#include "plan/tiles/tiling.h"
#include "runtime/rows/spool.h"
#include "runtime/tables/hats/scan.h"
#include "runtime/tiles/tile_input.h"

namespace adql::tiles {

/// An input that is a HATS catalogue. A tile's rows are read from the partitions that it overlaps.
/// Those just outside come from a margin catalogue, or else from the neighbouring partitions.
class CatalogueInput final : public TileInput {
 public:
  /// `table` names the scan's columns, among which are the positions. With no `margin`, in degrees,
  /// each row goes to one tile. `map` and `cancellation` must outlive this. Throws Error.
  CatalogueInput(Table table, hats::Scan scan, const TileMap& map, std::optional<double> margin,
                 const Cancellation& cancellation);

  const Table& table() const override { return table_; }
  bool put(Engine& engine, std::size_t tile, const Cancellation& cancellation) override;

 private:
  using Piece = std::function<std::unique_ptr<RowReader>(const Cancellation&)>;

  std::vector<Piece> pieces_of(const Moc& tile);
  Piece piece(const hats::Dataset& dataset, const healpix::Cell& cell, const Moc& region) const;
  Spool margins_of(const std::vector<healpix::Cell>& cells, const Cancellation& cancellation) const;
  Spool rim_of(const healpix::Cell& cell);
  /// The rows whose positions pass the test.
  void keep_rows(RowReader& rows, const std::function<bool(const healpix::Direction&)>& test,
                 Spool& kept) const;

  Table table_;
  hats::Scan scan_;
  const hats::Dataset& partitions_;
  const TileMap& map_;
  std::optional<double> margin_;
  const Cancellation& cancellation_;
  std::optional<hats::Dataset> margins_;

  std::mutex mutex_;
  /// The latest rims, each with the start of its cell. Tiles that follow each other share most.
  std::deque<std::pair<std::int64_t, std::shared_future<Spool>>> rims_;
};

}  // namespace adql::tiles
