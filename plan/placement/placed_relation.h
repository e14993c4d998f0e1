#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "plan/placement/workspace.h"

// A FROM clause is placed from the bottom up, as relations that each have a site.

namespace adql::planning {

/// A table or a join, the site that computes it, and the conditions applied to it so far.
struct PlacedRelation {
  bound::RelationPtr from;
  Site site = nullptr;
  Cardinality size;
  bound::Exprs where;
  /// Conditions that follow from others still pending. They cannot change the answer, so they are
  /// tested only if the rows are about to travel.
  bound::Exprs early_filters;
  /// The relation that this chain of joins began with, and so the smallest of them.
  std::shared_ptr<const PlacedRelation> chain_start;
};

/// The work of a SELECT that has no site yet.
struct Pending {
  bound::Exprs conditions;
  bound::QueryPtr head;  ///< The SELECT with no FROM and no WHERE; null inside an outer join.
};

/// SELECT all its columns FROM the relation WHERE its conditions hold.
bound::Query rows_of(const bound::Program& program, const PlacedRelation& placed);
/// The same as a fragment. `columns` gets an id for each of its items.
Fragment fragment_of(Workspace& space, const PlacedRelation& placed, bound::ColumnIds& columns);

/// True if the relation's site can compute it without help.
bool runs(const Workspace& space, const PlacedRelation& placed);

/// Computed shapes exist only while a query is compiled, so rows that hold one cannot travel.
bool gives_computed_shapes(const bound::QueryPtr& query);
bool can_move(const Workspace& space, const PlacedRelation& placed);
/// The same rows as an input at another site. A match in `pending` may change to suit.
PlacedRelation move_to(Workspace& space, const PlacedRelation& placed, Site site, Pending& pending);

/// Does a join or a filter at a site, and takes what it has done out of `Pending`.
using PlacementStep = std::function<PlacedRelation(Site, Pending&)>;
/// Does the step at the first of the sites that can run the result, if any can.
std::optional<PlacedRelation> try_sites(const Workspace& space, const std::vector<Site>& sites,
                                        Pending& pending, const PlacementStep& step);
/// The same, but if none can, the step is left to the coordinator, whose error the user then sees.
PlacedRelation first_that_runs(const Workspace& space, const std::vector<Site>& sites,
                               Pending& pending, const PlacementStep& step);

}  // namespace adql::planning
