#pragma once

#include <optional>
#include <set>
#include <vector>

#include "plan/tiles/tiling.h"
#include "runtime/rows/spool.h"
#include "runtime/tiles/tile_input.h"

namespace adql::tiles {

/// Which tiles an input's rows go to.
struct Placement {
  const TileMap& map;
  std::size_t lon, lat;  ///< The columns that place a row.
  /// A row goes to each tile within so many degrees. With none, it goes to the one that owns it.
  std::optional<double> margin;

  /// Adds to `routes` those of the batch's rows. Gives how many rows have none.
  std::int64_t route(const Batch& batch, std::vector<SpoolSorter::Route>& routes) const;
};

/// An input that is read once, and sorted into tiles in a temporary file.
class SortedInput final : public TileInput {
 public:
  /// The rows of the `skipped` tiles are not kept.
  SortedInput(Table table, const Placement& placement, std::set<std::size_t> skipped = {});

  /// Any columns after the table's own are only for placing. Gives how many rows are in no tile.
  std::int64_t add(Batch batch);
  /// Call it after the last add().
  void finish();

  const Table& table() const override { return table_; }
  bool put(Engine& engine, std::size_t tile, const Cancellation& cancellation) override;

 private:
  Table table_;
  Placement placement_;
  std::set<std::size_t> skipped_;
  SpoolSorter sorter_;
  std::vector<Spool> tiles_;
};

}  // namespace adql::tiles
