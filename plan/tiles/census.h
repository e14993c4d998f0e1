#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "compiler/bound/tree.h"
#include "plan/tiles/tiled_join.h"
#include "plan/tiles/tiling.h"

namespace adql::tiles {

/// Runs a query across the archives, and gives its rows. Throws Error.
using Asker = std::function<std::vector<Row>(const std::string& adql)>;

/// With the archives' names, so that it can be planned.
std::string federated_adql(const bound::Program& program, bound::Query query);

/// Where the rows of one side of a join are.
struct Census {
  std::vector<Density::Patch> patches;
  /// How many pass its filters, if they were counted.
  std::optional<std::int64_t> rows;
  double reach = 0;  ///< Degrees that this side adds to the margin.
};

/// Counts the rows in cells of the sky. With `trust_metadata`, a table whose coverage and rows are
/// stated is not counted.
Census take_census(const bound::Program& program, const JoinSide& side, bool trust_metadata,
                   const Asker& ask);
constexpr double fewest_rows_to_refine = 4;

/// Counts again, in smaller cells, where one holds more than `most` rows.
void refine_census(const bound::Program& program, const JoinSide& side, double most,
                   const Asker& ask, Census& census);

/// The column that identifies a table's rows: `given`, or else the one that metadata suggests.
/// Throws Error if there is none, or it has a NULL or a repeat.
const Column& find_key(const bound::Relation& table, const std::string& given, const Asker& ask);

/// The table's name in ADQL, with its archive.
std::string federated_name(const Table& table);

}  // namespace adql::tiles
