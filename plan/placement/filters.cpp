#include "plan/placement/filters.h"

#include "compiler/bound/build.h"
#include "plan/placement/conditions.h"
#include "plan/placement/joins.h"
#include "plan/placement/placer.h"
#include "plan/placement/regions.h"
#include "plan/placement/semi_join.h"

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

/// Brings a service's rows to `site`. If `condition` is an IN or an EXISTS, only those come that
/// may have a partner in its subquery.
PlacedRelation fetch_for(Workspace& space, const PlacedRelation& placed, Site site,
                         const ExprPtr& condition, Pending& pending) {
  const QueryPtr& inner = condition->query();
  const bool is_list = condition->op == Op::InQuery && free_columns(inner).empty();
  const bool is_partner = condition->op == Op::Exists && inner->from && !is_grouped(*inner) &&
                          !is_limited(*inner) && free_columns(inner->from).empty();
  if (!is_service(placed.site) || placed.site == site || (!is_list && !is_partner))
    return move_to(space, placed, site, pending);
  const RelationPtr from = is_list ? subquery(space.program, inner, "t") : inner->from;
  Exprs links =
      is_list
          ? Exprs{compare(Op::Equal, condition->args[0], column(space.program, from->columns[0]))}
          : conjuncts(inner->where);
  Pending own;
  const PlacedRelation partners = place_from(space, from, own, links);
  return fetch(space, placed, site, {&partners, links}, pending);
}

/// Applies the first `count` pending conditions at one site; or fewer, if no site takes them all.
PlacedRelation apply_first(Workspace& space, const PlacedRelation& placed, Pending& pending,
                           std::ptrdiff_t count) {
  const Exprs first(pending.conditions.begin(), pending.conditions.begin() + count);
  const bool asks_a_service = reads_another_service(space, first, placed.site);
  const auto step = [&](Site site, Pending& rest) {
    PlacedRelation moved = fetch_for(space, placed, site, first.front(), rest);
    if (asks_a_service && site == space.coordinator) moved = made_once(space, moved);
    PlacedRelation result = moved;
    const auto end = rest.conditions.begin() + count;
    for (auto condition = rest.conditions.begin(); condition != end; ++condition) {
      result.where.push_back(ship_inputs(space, *condition, site, &moved));
    }
    rest.conditions.erase(rest.conditions.begin(), end);
    return result;
  };
  if (asks_a_service && space.options.strategy == Strategy::Auto) {
    // As for a join, the service is best asked only about keys or cones.
    Pending rest = pending;
    PlacedRelation here = step(space.coordinator, rest);
    if (!fetches_from_a_service(space, here.where)) {
      pending = std::move(rest);
      return here;
    }
  }
  const std::vector<Site> sites = sites_to_try(space, placed, first);
  if (count == 1) return first_that_runs(space, sites, pending, step);
  std::optional<PlacedRelation> result = try_sites(space, sites, pending, step);
  return result ? *std::move(result) : apply_first(space, placed, pending, count / 2);
}

void push_down_exact(Workspace& space, PlacedRelation& placed, Exprs& conditions) {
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
  if (apply_ready()) return;
  // They clash, as two regions do on a service that takes only one.
  for (const ExprPtr& condition : Exprs(ready)) {
    ready = {condition};
    apply_ready();
  }
}

}  // namespace

void push_down_filters(Workspace& space, PlacedRelation& placed, Exprs& conditions) {
  push_down_exact(space, placed, conditions);
  if (is_service(placed.site)) cover_regions(space, placed, conditions);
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
