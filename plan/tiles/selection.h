#pragma once

#include <map>
#include <string>
#include <vector>

#include "plan/tiles/intervals.h"
#include "plan/tiles/join_leaves.h"
#include "schema/moc.h"

namespace adql::tiles {

/// The rows of a table that a query may need. The others need not be read.
struct Selection {
  Moc region = ~Moc();
  std::map<std::string, Interval> limits;  ///< By the column's name.
};

/// The columns by which a table is partitioned.
struct PositionColumns {
  std::string lon, lat;
};

/// These take a program whose constants are folded.
Selection selection_of(const bound::Program& program, const JoinLeaf& leaf,
                       const PositionColumns& position);
/// For all the places that name a table.
Selection selection_of(const bound::Program& program, const Table& table,
                       const PositionColumns& position);

}  // namespace adql::tiles
