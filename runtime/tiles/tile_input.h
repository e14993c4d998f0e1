#pragma once

#include <cstddef>

#include "adql/runtime/engines/engine.h"

namespace adql::tiles {

/// One input of a join, a tile at a time. Safe from many threads.
class TileInput {
 public:
  virtual ~TileInput() = default;

  /// The temporary table from which the join reads.
  virtual const Table& table() const = 0;
  /// Gives an engine the tile's rows as that table. Returns false if it is sure that there are
  /// none. This input and `cancellation` must outlive the table.
  virtual bool put(Engine& engine, std::size_t tile, const Cancellation& cancellation) = 0;
};

}  // namespace adql::tiles
