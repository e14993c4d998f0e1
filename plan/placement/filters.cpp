#include "plan/placement/filters.h"

#include "plan/placement/conditions.h"
#include "plan/placement/placer.h"

namespace adql::planning {

using namespace bound;

namespace {

PlacedRelation filtered(Workspace& space, PlacedRelation placed, const Exprs& conditions) {
  for (const ExprPtr& one : conditions) {
    placed.where.push_back(ship_inputs(space, one, placed.site, nullptr));
  }
  return placed;
}

/// Moves to the front the conditions whose subqueries read the same sites as the first one's, and
/// counts them. One journey serves them all.
std::ptrdiff_t group_with_first(Workspace& space, Exprs& conditions) {
  const auto sites_read = [&](const ExprPtr& condition) {
    std::vector<Site> sites;
    for (const auto& [site, rows] : rows_read_by(space, {condition})) sites.push_back(site);
    return sites;
  };
  const std::vector<Site> first = sites_read(conditions.front());
  return std::stable_partition(conditions.begin(), conditions.end(),
                               [&](const ExprPtr& one) { return sites_read(one) == first; }) -
         conditions.begin();
}

/// Applies the first `count` pending conditions at one site; or fewer, if no site takes them all.
PlacedRelation apply_first(Workspace& space, const PlacedRelation& placed, Pending& pending,
                           std::ptrdiff_t count) {
  const auto step = [&](Site site, Pending& rest) {
    const PlacedRelation moved = move_to(space, placed, site, rest);
    PlacedRelation result = moved;
    const auto end = rest.conditions.begin() + count;
    for (auto condition = rest.conditions.begin(); condition != end; ++condition) {
      result.where.push_back(ship_inputs(space, *condition, site, &moved));
    }
    rest.conditions.erase(rest.conditions.begin(), end);
    return result;
  };
  const std::vector<Site> sites = sites_to_try(
      space, placed, Exprs(pending.conditions.begin(), pending.conditions.begin() + count));
  if (count == 1) return first_that_runs(space, sites, pending, step);
  std::optional<PlacedRelation> result = try_sites(space, sites, pending, step);
  return result ? *std::move(result) : apply_first(space, placed, pending, count / 2);
}

}  // namespace

void push_down_filters(Workspace& space, PlacedRelation& placed, Exprs& conditions) {
  const bool may_upload =
      space.options.strategy == Strategy::Auto || space.options.strategy == Strategy::Chain;
  const auto is_cheap_here = [&](const ExprPtr& condition) {
    RowsBySite rows = rows_read_by(space, {condition});
    rows.erase(placed.site);
    return std::ranges::all_of(rows, [&](const auto& elsewhere) {
      return may_upload && elsewhere.second * 100 < placed.size.rows;
    });
  };
  const ColumnSet columns = columns_in(placed.from);
  Exprs ready = conditions;
  std::erase_if(ready, [&](const ExprPtr& condition) {
    return !can_be_tested_on(condition, columns) || !is_cheap_here(condition);
  });
  const auto apply_ready = [&] {
    if (ready.empty()) return true;
    PlacedRelation result = filtered(space, placed, ready);
    if (!runs(space, result)) return false;
    placed = std::move(result);
    const std::set<ExprPtr> applied(ready.begin(), ready.end());
    std::erase_if(conditions, [&](const ExprPtr& one) { return applied.contains(one); });
    return true;
  };
  if (apply_ready() || ready.size() == 1) return;
  // Each is tried alone. Trying it with all those before it would take quadratic time.
  std::erase_if(ready, [&](const ExprPtr& condition) {
    return !runs(space, filtered(space, {placed.from, placed.site}, {condition}));
  });
  apply_ready();
}

PlacedRelation apply_pending(Workspace& space, PlacedRelation placed, Pending& pending) {
  // Subqueries, and so drop-outs, come last, when the rows are fewest.
  std::stable_partition(pending.conditions.begin(), pending.conditions.end(),
                        std::not_fn(&Expr::has_subquery));
  while (!pending.conditions.empty()) {
    const std::ptrdiff_t count = group_with_first(space, pending.conditions);
    placed = apply_first(space, placed, pending, count);
  }
  return placed;
}

}  // namespace adql::planning
