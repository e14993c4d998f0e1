#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "plan/tiles/selection.h"

// Finds the positional joins of a query that can be run a tile of sky at a time, and cuts them out.
//
// Each row of one input, the first, belongs to one tile. Links then keep the rows that it is joined
// with near that tile, so a tile needs only the other inputs' rows within a margin of it.

namespace adql::tiles {

struct BlockInput {
  std::shared_ptr<const Table> table;  ///< From which the join reads one tile's rows.
  bound::ColumnIds columns;            ///< What its columns are in the whole program.
  std::vector<std::string> names;      ///< And what they are called there.
  bound::ExprPtr margin;               ///< Degrees. It may read the columns of any input.
  bool is_required = false;            ///< A tile with none of its rows has no result.

  /// Set if these are the columns of a table that is partitioned by the position that is matched.
  std::shared_ptr<const Table> partitioned;
  Selection selection;
  /// If not, this gives the columns, and then the position.
  bound::Program rows;
};

struct TiledBlock {
  std::vector<BlockInput> inputs;
  bound::Program join;
  /// From which the rest of the query reads the rows of `join`. Null if `join` is the whole query.
  std::shared_ptr<const Table> table;
};

struct TiledQuery {
  std::vector<TiledBlock> blocks;  ///< Each may read those before it.
  bound::Program rest;
};

struct PartitionedTable {
  PositionColumns position;
  bool is_large = false;  ///< A join that has no such table is left in one piece.
};

/// Gives nothing for a table that is not partitioned on the sky.
using FindPartitions = std::function<std::optional<PartitionedTable>(const Table&)>;

/// Takes an optimised program whose constants are folded.
TiledQuery cut_into_tiles(bound::Program program, const FindPartitions& partitions);

}  // namespace adql::tiles
