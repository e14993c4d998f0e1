#include "plan/placement/semi_join.h"

#include <fmt/core.h>

#include <cmath>

#include "compiler/bound/build.h"
#include "plan/batches.h"
#include "plan/covers.h"
#include "plan/placement/capabilities.h"
#include "plan/placement/conditions.h"
#include "plan/placement/fetch_sizes.h"
#include "plan/placement/lookups.h"
#include "plan/placement/matches.h"
#include "plan/placement/placer.h"
#include "plan/writer/adql_writer.h"

namespace adql::planning {

using namespace bound;

namespace {

/// A semi-join done in batches.
struct BatchedLookup : Lookup {
  const PlacedRelation* reducer = nullptr;
  Batching batching;
};

/// The rows that come if all are fetched. Too low a figure for a service could fetch a survey.
double rows_to_fetch(const Workspace& space, const PlacedRelation& placed) {
  if (!is_service(placed.site) || space.counts.contains(placed.from)) return placed.size.rows;
  return rows_at_most(space, make(rows_of(space.program, placed)));
}

double cost_of(const Workspace& space, const BatchedLookup& lookup, Site site) {
  // The rows that could be shipped in the time of one more request. A service ships them slowly.
  const double request = is_service(site) ? 500 : 2000;
  const double rows = rows_to_fetch(space, *lookup.reducer);
  return 2 * rows + request * std::ceil(rows / static_cast<double>(lookup.batching.size));
}

/// The relations that are safe to compute twice, and so can be the reducer. The best comes first.
std::vector<const PlacedRelation*> reducers_of(const Workspace& space, const SemiJoin& semi_join) {
  if (!semi_join.reducer || space.options.strategy == Strategy::Fetch) return {};
  std::vector<const PlacedRelation*> reducers{semi_join.reducer};
  if (semi_join.reducer->chain_start) reducers.push_back(semi_join.reducer->chain_start.get());
  if (space.options.strategy == Strategy::Fan) std::ranges::reverse(reducers);
  // Each copy of a reducer doubles the plan below it, and also the work unless its rows are shared.
  std::erase_if(reducers, [&](const PlacedRelation* reducer) {
    const QueryPtr query = make(rows_of(space.program, *reducer));
    const bool is_shared = is_input(*reducer->from) && space.inputs.at(reducer->from->table).shared;
    const std::size_t most_steps = is_shared ? 100 : 6;
    return !is_repeatable(space, query) || gives_computed_shapes(query) ||
           count_steps(space, query) > most_steps;
  });
  return reducers;
}

/// The conditions that link the relation to the reducer, and read nothing else.
Exprs join_conditions(const PlacedRelation& placed, const PlacedRelation& reducer,
                      const Exprs& conditions) {
  const ColumnSet own = columns_in(placed.from);
  const ColumnSet other = columns_in(reducer.from);
  const ColumnSet both = columns_in(join(JoinKind::Inner, placed.from, reducer.from));
  Exprs linking = partial_matches(conditions, both);
  linking.insert(linking.end(), conditions.begin(), conditions.end());
  std::erase_if(linking, [&](const ExprPtr& link) {
    return link->has_subquery || !can_be_tested_on(link, both) || !links(link, own, other);
  });
  return linking;
}

/// A batch's SQL is emitted only as the plan runs, so the dialect is asked about a batch of one.
bool takes_batches(const Workspace& space, PlacedRelation placed, const BatchedLookup& lookup) {
  const Site site = placed.site;
  if (lookup.targets.size() == 2 && !lookup.batching.uploads) {
    placed.where.push_back(cover(site->node, site->catalog.extensions, lookup.targets, {0, 0, 1}));
  }
  Query query = rows_of(space.program, placed);
  for (const ExprPtr& target : lookup.targets) query.items.push_back({target, "target"});
  const QueryPtr sample = make(std::move(query));
  return has_all_for(space, sample, site) && dialect_takes(space, sample, site);
}

std::optional<BatchedLookup> find_lookup(Workspace& space, const PlacedRelation& placed,
                                         const SemiJoin& semi_join) {
  const QueryPtr query = make(rows_of(space.program, placed));
  if (placed.site == space.coordinator || count_steps(space, query) > 1 ||
      !is_repeatable(space, query)) {
    return std::nullopt;
  }
  for (const PlacedRelation* reducer : reducers_of(space, semi_join)) {
    for (const ExprPtr& link : join_conditions(placed, *reducer, semi_join.conditions)) {
      if (const auto lookup = lookup_by(space.program, placed, *reducer, link))
        return BatchedLookup{*lookup, reducer, batching_at(*placed.site, lookup->targets)};
    }
  }
  return std::nullopt;
}

/// The distinct keys or cones.
QueryPtr lookup_query(Workspace& space, const BatchedLookup& lookup) {
  Query query = rows_of(space.program, *lookup.reducer);
  if (lookup.extremes) {
    query.from = join(JoinKind::Inner, query.from,
                      space.input(place(space, lookup.extremes), lookup.extreme_columns));
  }
  const Exprs& sources = lookup.sources;
  query.distinct = true;
  query.items = {{sources[0], "wanted"}};
  if (sources.size() == 3) {
    query.items = {{cast(sources[0], Type::Double), "lon"},
                   {cast(sources[1], Type::Double), "lat"},
                   {sources[2] + number(cone_margin), "radius"}};
    // An upload then has cones of like size, or in one band of the sky, which the service reads
    // faster.
    const ExprPtr& radius = query.items[2].expr;
    if (lookup.batching.uploads)
      query.order_by = {{radius->has_column ? radius : query.items[1].expr}};
  }
  return make(std::move(query));
}

double rows_found_at_most(const Workspace& space, const PlacedRelation& placed,
                          const BatchedLookup& lookup) {
  const double all = rows_to_fetch(space, placed);
  const double radius = lookup.sources.size() == 3 && all < Estimate::unknown
                            ? constant_number(lookup.sources[2]).value_or(0)
                            : 0;
  return std::min(all, lookup.reducer->size.rows * std::max(1.0, all * share_of_sky(radius)));
}

Cardinality reduced_size(const PlacedRelation& placed, const PlacedRelation& reducer) {
  return {std::min(placed.size.rows, reducer.size.rows),
          std::max(placed.size.basis, reducer.size.basis)};
}

std::optional<PlacedRelation> fetch_by_upload(Workspace& space, const PlacedRelation& placed,
                                              Site site, const SemiJoin& semi_join) {
  Pending none;
  for (const PlacedRelation* reducer : reducers_of(space, semi_join)) {
    const Exprs linking = join_conditions(placed, *reducer, semi_join.conditions);
    if (linking.empty()) continue;
    Query partners = rows_of(space.program, move_to(space, *reducer, placed.site, none));
    partners.items = {{integer(1), "one"}};
    partners.where = all_of({partners.where, all_of(linking)});
    PlacedRelation reduced = placed;
    reduced.where.push_back(exists(make(std::move(partners))));
    reduced.size = reduced_size(placed, *reducer);
    if (!runs(space, reduced)) continue;

    ColumnIds columns;
    Fragment fragment = fragment_of(space, reduced, columns);
    fragment.steps.emplace_back("fan", fmt::format("{} gives only the rows that have a partner",
                                                   node_label(placed.site->node)));
    return PlacedRelation{space.input(std::move(fragment), columns), site, reduced.size};
  }
  return std::nullopt;
}

std::optional<PlacedRelation> fetch_in_batches(Workspace& space, const PlacedRelation& placed,
                                               Site site, const SemiJoin& semi_join) {
  const std::optional<BatchedLookup> lookup = find_lookup(space, placed, semi_join);
  if (!lookup || !takes_batches(space, placed, *lookup)) return std::nullopt;

  ColumnIds columns;
  Fragment fragment = fragment_of(space, placed, columns);
  fragment.size = reduced_size(placed, *lookup->reducer);
  fragment.at_most = rows_found_at_most(space, placed, *lookup);
  fragment.batching = lookup->batching;
  fragment.targets = lookup->targets;
  Fragment reducer = place(space, lookup_query(space, *lookup));
  reducer.size = lookup->reducer->size;
  fragment.reducer = std::make_shared<const Fragment>(std::move(reducer));
  fragment.steps.emplace_back(
      "batches",
      fmt::format("{} is asked for about {:.0f} {}", node_label(placed.site->node),
                  lookup->reducer->size.rows, lookup->targets.size() == 2 ? "cones" : "keys"));
  const Cardinality size = fragment.size;
  return PlacedRelation{space.input(std::move(fragment), columns), site, size};
}

}  // namespace

double cost_of_fetching(Workspace& space, const PlacedRelation& placed, const SemiJoin& semi_join) {
  const std::optional<BatchedLookup> lookup = find_lookup(space, placed, semi_join);
  const double whole = rows_to_fetch(space, placed);
  return lookup ? std::min(cost_of(space, *lookup, placed.site), whole) : whole;
}

PlacedRelation fetch(Workspace& space, const PlacedRelation& placed, Site site,
                     const SemiJoin& semi_join, Pending& pending) {
  if (placed.site == site || placed.site == space.coordinator)
    return move_to(space, placed, site, pending);
  const Strategy strategy = space.options.strategy;
  std::optional<PlacedRelation> reduced;
  if (strategy == Strategy::Fan) reduced = fetch_by_upload(space, placed, site, semi_join);
  const bool goes_by_cost =
      strategy == Strategy::Auto || (is_service(placed.site) && takes_uploads(placed.site));
  const bool wants_batches =
      goes_by_cost ? cost_of_fetching(space, placed, semi_join) < rows_to_fetch(space, placed)
                   : !takes_uploads(placed.site);
  if (!reduced && wants_batches) reduced = fetch_in_batches(space, placed, site, semi_join);
  return reduced ? *reduced : move_to(space, placed, site, pending);
}

PlacedRelation made_once(Workspace& space, const PlacedRelation& placed) {
  const QueryPtr query = make(rows_of(space.program, placed));
  const bool is_cheap = !is_service(placed.site) && count_steps(space, query) == 1;
  // Only plans that run in one process can share their rows.
  if ((is_cheap && is_repeatable(space, query)) || !can_move(space, placed) ||
      !space.coordinator->node.replicas.empty()) {
    return placed;
  }
  Pending none;
  PlacedRelation here = move_to(space, placed, space.coordinator, none);
  if (!is_input(*here.from) || !here.where.empty()) {
    ColumnIds columns;
    Fragment fragment = fragment_of(space, placed, columns);
    here = {space.input(std::move(fragment), columns), space.coordinator, placed.size};
  }
  Fragment& fragment = space.inputs.at(here.from->table);
  if (!fragment.shared) fragment.shared = ++space.shared_inputs;
  fragment.is_prunable = false;  // All its readers get the same columns.
  fragment.is_repeatable = true;
  return here;
}

std::optional<PlacedRelation> list_to_look_up(Workspace& space, const PlacedRelation& table,
                                              const SemiJoin& semi_join) {
  if (space.options.strategy != Strategy::Auto || !is_service(table.site) ||
      semi_join.reducer == nullptr || !can_move(space, table)) {
    return std::nullopt;
  }
  const PlacedRelation& given = *semi_join.reducer;
  for (const ExprPtr& link : join_conditions(table, given, semi_join.conditions)) {
    const std::optional<Lookup> found = lookup_by(space.program, table, given, link);
    if (!found) continue;
    const BatchedLookup lookup{*found, &given, batching_at(*table.site, found->targets)};
    if (cost_of(space, lookup, table.site) >= rows_to_fetch(space, table) ||
        !takes_batches(space, table, lookup)) {
      return std::nullopt;
    }
    PlacedRelation list = made_once(space, given);
    return find_lookup(space, table, {&list, semi_join.conditions}) ? std::optional(list)
                                                                    : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace adql::planning
