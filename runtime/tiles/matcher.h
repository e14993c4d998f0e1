#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "runtime/engines/duckdb/driver.h"
#include "runtime/tiles/tile_input.h"

namespace adql::tiles {

/// Runs a join on one tile at a time, each in an embedded engine that has one thread. So memory
/// depends on the tiles, and not on the inputs, and a tile's rows always come in the same order.
class Matcher {
 public:
  /// The join has no rows where the first input has none. `memory_bytes` is for each tile. Throws
  /// what `compile` does.
  Matcher(std::vector<std::shared_ptr<TileInput>> inputs, const Compile& compile,
          std::vector<Column> columns, std::uint64_t memory_bytes);

  /// Null if it is sure that there are no rows. Any number of threads may call this. The matcher
  /// and `cancellation` must outlive the reader.
  std::unique_ptr<RowReader> match(std::size_t tile, const Cancellation& cancellation);

 private:
  class TileRows;

  std::vector<std::shared_ptr<TileInput>> inputs_;
  Compile compile_;
  Table table_;
  std::uint64_t memory_bytes_;

  std::mutex mutex_;
  std::vector<std::unique_ptr<Engine>> idle_;  ///< Starting one takes longer than a small tile.
};

/// How many rows of these columns, from all the inputs together, one tile should have at most.
double most_rows_in_a_tile(const Resources& resources, std::size_t columns);

}  // namespace adql::tiles
