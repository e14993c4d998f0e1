#include "plan/placement/placed_relation.h"

#include <fmt/core.h>

#include "compiler/bound/build.h"
#include "plan/placement/capabilities.h"
#include "plan/placement/matches.h"
#include "plan/writer/adql_writer.h"

namespace adql::planning {

using namespace bound;

Query rows_of(const Program& program, const PlacedRelation& placed) {
  Query query = select_columns(program, placed.from, provided_columns(placed.from));
  if (query.items.empty()) query.items.push_back({integer(1), "one"});
  query.where = all_of({all_of(placed.where), all_of(placed.early_filters)});
  return query;
}

bool gives_computed_shapes(const QueryPtr& query) {
  const auto is_shape = [](const Item& item) { return is_geometry(item.expr->type); };
  if (std::ranges::none_of(items_of(*query), is_shape)) return false;
  bool computed = false;
  visit_queries(query, [&](const Query& block) {
    for (const Item& item : block.items) computed |= is_shape(item) && item.expr->op != Op::Column;
  });
  return computed;
}

bool runs(const Workspace& space, const PlacedRelation& placed) {
  return runs_at(space, make(rows_of(space.program, placed)), placed.site);
}

bool can_move(const Workspace& space, const PlacedRelation& placed) {
  const auto is_definition = [](const RelationPtr& leaf) {
    return leaf->kind == Relation::Kind::Reference;
  };
  const auto has_shapes = [](const RelationPtr& leaf) {
    return leaf->query && gives_computed_shapes(leaf->query);
  };
  return std::ranges::none_of(leaves(placed.from), has_shapes) &&
         std::ranges::none_of(all_leaves(make(rows_of(space.program, placed))), is_definition);
}

std::optional<PlacedRelation> try_sites(const Workspace& space, const std::vector<Site>& sites,
                                        Pending& pending, const PlacementStep& step) {
  for (const Site site : sites) {
    Pending changed = pending;
    PlacedRelation placed = step(site, changed);
    if (!runs(space, placed)) continue;
    pending = std::move(changed);
    return placed;
  }
  return std::nullopt;
}

PlacedRelation first_that_runs(const Workspace& space, const std::vector<Site>& sites,
                               Pending& pending, const PlacementStep& step) {
  std::optional<PlacedRelation> placed = try_sites(space, sites, pending, step);
  return placed ? *std::move(placed) : step(space.coordinator, pending);
}

Fragment fragment_of(Workspace& space, const PlacedRelation& placed, ColumnIds& columns) {
  columns = provided_columns(placed.from);
  if (columns.empty()) columns.push_back(space.program.add_column("one", Type::Integer));
  Fragment fragment{placed.site, make(rows_of(space.program, placed)), placed.size, true};
  if (!placed.early_filters.empty()) {
    fragment.steps.emplace_back("partial-match",
                                fmt::format("{} drops what already exceeds the match's limit",
                                            node_label(placed.site->node)));
  }
  return fragment;
}

PlacedRelation move_to(Workspace& space, const PlacedRelation& placed, Site site,
                       Pending& pending) {
  if (placed.site == site) return placed;
  PlacedRelation moved{placed.from, site, placed.size, {}, {}, placed.chain_start};
  const bool is_bare = placed.where.empty() && placed.early_filters.empty();
  if (is_bare && is_input(*placed.from)) return moved;
  if (is_bare && placed.from->query) {
    moved.from = space.input({placed.site, placed.from->query, placed.size}, placed.from->columns);
    return moved;
  }
  ColumnIds columns;
  Fragment fragment = fragment_of(space, placed, columns);
  carry_sums(space, fragment, columns, pending);
  moved.from = space.input(std::move(fragment), columns);
  return moved;
}

}  // namespace adql::planning
