#include "plan/placement/regions.h"

#include <fmt/core.h>

#include "compiler/bound/build.h"
#include "dialects/rewrites/rewriting.h"
#include "plan/covers.h"
#include "plan/placement/conditions.h"
#include "plan/placement/fetch_sizes.h"

namespace adql::planning {

using namespace bound;

namespace {

PlacedRelation cone_by_cone(Workspace& space, const PlacedRelation& placed, Region region) {
  ColumnIds columns;
  Fragment fragment = fragment_of(space, placed, columns);
  fragment.steps.emplace_back("batches",
                              fmt::format("{} is asked for {} cones, one at a time",
                                          node_label(placed.site->node), region.discs.size()));
  fragment.at_most = rows_within(region, rows_at_most(space, fragment.query));
  fragment.batching = {.size = 1, .cones = std::move(region.discs)};
  fragment.targets = region.position;
  return {space.input(std::move(fragment), columns), space.coordinator, placed.size};
}

}  // namespace

void cover_regions(Workspace& space, PlacedRelation& placed, const Exprs& conditions) {
  const PlanNode& node = placed.site->node;
  const Features& features = placed.site->catalog.extensions;
  std::optional<Region> scattered;
  for (const ExprPtr& condition : conditions) {
    std::optional<Region> region = region_in(space.program, condition, columns_in(placed.from));
    if (!region) continue;
    Exprs covers;
    for (Disc& disc : region->discs) {
      disc.radius += cone_margin;
      covers.push_back(cover(node, features, region->position, disc));
    }
    const ExprPtr test = any_of(covers);
    if (contains(placed.where, test)) continue;
    PlacedRelation narrowed = placed;
    narrowed.where.push_back(test);
    if (runs(space, narrowed)) {
      placed = std::move(narrowed);
      continue;
    }
    narrowed.where.back() = covers.front();
    if (covers.size() > 1 && runs(space, narrowed)) scattered = std::move(region);
  }
  const QueryPtr rows = make(rows_of(space.program, placed));
  if (scattered && count_steps(space, rows) == 1 && is_repeatable(space, rows))
    placed = cone_by_cone(space, placed, *std::move(scattered));
}

}  // namespace adql::planning
