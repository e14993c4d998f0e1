#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "adql/runtime/engines/engine.h"
#include "plan/bound_query.h"
#include "runtime/tables/hats/catalogue.h"

namespace adql::tiles {

/// What a query with HATS catalogues is run with. All of it must outlive the query's reader.
struct QuerySetting {
  /// An embedded engine that has all of the query's tables.
  Engine& engine;
  /// Null for a table that is not a catalogue.
  std::function<std::shared_ptr<const hats::Catalogue>(const Table&)> catalogue_of;
  const Resources& resources;
  const Cancellation& cancellation;
  Report& report;
  std::vector<Table>& loaded;  ///< Gains the tables that are given to the engine.
};

/// Starts a query whose positional joins of large catalogues are run by tile. Null if it has none.
std::unique_ptr<RowReader> run_by_tile(BoundQuery query, const QuerySetting& setting);

}  // namespace adql::tiles
