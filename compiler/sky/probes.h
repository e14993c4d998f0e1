#pragma once

#include <optional>
#include <string_view>

#include "compiler/sky/parts.h"

// Conditions that let an engine find the rows near a place through a table's sky index.

namespace adql::sky {

/// A table whose index is on the very columns of `place`.
struct IndexedTable {
  RelationPtr table;
  SkyIndex index;
  Place place;
  bool assumed = false;  ///< --spatial asks for it, though the metadata does not show it.
};

/// The best index that the engine and the options allow.
std::optional<IndexedTable> find_index(const Block& block, const RelationPtr& table,
                                       const Place& place);

/// Lists the table's zone columns among its columns, where probe() looks for them.
RelationPtr with_zone_columns(Program& program, const RelationPtr& table);

struct Probe {
  ExprPtr condition;
  /// If set, it must be joined in before the table. Each row passes with one of its rows at most.
  RelationPtr steps;
};

/// A condition that every row within `radius` of `centre` passes. Neither may use the table's
/// columns. Gives nothing if the index does not serve that radius.
std::optional<Probe> probe(const Block& block, const IndexedTable& indexed, const Place& centre,
                           const ExprPtr& radius);

/// Places sorted by this visit the index's pages in order.
ExprPtr index_order(const SkyIndex& index, const Place& place);

/// Such as "zone index".
std::string_view name_of(const SkyIndex& index);

}  // namespace adql::sky
