#include "plan/placement/semi_join.h"

#include <fmt/core.h>

#include <cmath>

#include "compiler/bound/build.h"
#include "compiler/match/match.h"
#include "plan/placement/capabilities.h"
#include "plan/placement/conditions.h"
#include "plan/placement/matches.h"
#include "plan/placement/placer.h"
#include "plan/writer/adql_writer.h"

namespace adql::planning {

using namespace bound;

namespace {

/// The rows that could be shipped in the time that one more request takes.
constexpr double cost_of_a_request = 2000;
/// In degrees, for services whose own test of a cone is not exact.
constexpr double cone_margin = 1e-6;

/// A semi-join done in batches. `targets` are the relation's key, or its lon and lat. `sources` are
/// the reducer's key, or the lon, lat and radius of its cones.
struct Lookup {
  const PlacedRelation* reducer = nullptr;
  Exprs targets;
  Exprs sources;

  double cost() const {
    const auto batch =
        static_cast<double>(targets.size() == 2 ? cones_in_a_batch : keys_in_a_batch);
    return 2 * reducer->size.rows + cost_of_a_request * std::ceil(reducer->size.rows / batch);
  }
};

/// The relations that are safe to compute twice, and so can be the reducer. The best comes first.
std::vector<const PlacedRelation*> reducers_of(const Workspace& space, const SemiJoin& semi_join) {
  if (!semi_join.reducer || space.options.strategy == Strategy::Fetch) return {};
  std::vector<const PlacedRelation*> reducers{semi_join.reducer};
  if (semi_join.reducer->chain_start) reducers.push_back(semi_join.reducer->chain_start.get());
  if (space.options.strategy == Strategy::Fan) std::ranges::reverse(reducers);
  // Each copy of a reducer doubles the plan below it.
  constexpr std::size_t most_steps = 6;
  std::erase_if(reducers, [&](const PlacedRelation* reducer) {
    const QueryPtr query = make(rows_of(space.program, *reducer));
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

/// A member that stands for any row of the relation: its error is the greatest that there is.
match::Member widest_member(const match::Member& member, const PlacedRelation& placed) {
  const ExprPtr sigma = member.ellipse
                            ? maths("greatest", {member.ellipse->major, member.ellipse->minor})
                            : member.sigma;
  if (free_columns(sigma).empty()) return {member.lon, member.lat, sigma};
  const Query greatest{.items = {{aggregate("max", Type::Double, {sigma}), "sigma"}},
                       .from = placed.from,
                       .where = all_of(placed.where)};
  return {member.lon, member.lat, scalar(make(greatest))};
}

std::optional<Lookup> lookup_by_match(const PlacedRelation& placed, const PlacedRelation& reducer,
                                      const ExprPtr& link) {
  for (const match::Bound& bound : match::bounds_in(link)) {
    const match::Members members = match::members_of(bound.match);
    const auto member_in = [&](const PlacedRelation& side) {
      return std::ranges::find_if(members, [&](const match::Member& member) {
        const ColumnSet read = match::columns_of(member);
        return !read.empty() && is_within(read, columns_in(side.from));
      });
    };
    const auto own = member_in(placed);
    const auto centre = member_in(reducer);
    if (own == members.end() || centre == members.end() ||
        !can_be_tested_on(bound.limit, columns_in(reducer.from))) {
      continue;
    }
    const ExprPtr radius =
        match::greatest_separation(*centre, widest_member(*own, placed), bound.limit);
    return Lookup{&reducer, {own->lon, own->lat}, {centre->lon, centre->lat, radius}};
  }
  return std::nullopt;
}

std::optional<Lookup> lookup_by(const Program& program, const PlacedRelation& placed,
                                const PlacedRelation& reducer, const ExprPtr& link) {
  const ColumnSet own = columns_in(placed.from);
  if (const auto near = proximity_in(program, link, own)) {
    return Lookup{
        &reducer, {near->lon, near->lat}, {near->other_lon, near->other_lat, near->radius}};
  }
  for (std::size_t side = 0; side < 2 && link->op == Op::Equal; ++side) {
    const ExprPtr& key = link->args[side];
    const ExprPtr& source = link->args[1 - side];
    if (!is_geometry(key->type) && can_be_tested_on(key, own) &&
        can_be_tested_on(source, columns_in(reducer.from))) {
      return Lookup{&reducer, {key}, {source}};
    }
  }
  return lookup_by_match(placed, reducer, link);
}

std::optional<Lookup> find_lookup(const Workspace& space, const PlacedRelation& placed,
                                  const SemiJoin& semi_join) {
  const QueryPtr query = make(rows_of(space.program, placed));
  if (placed.site == space.coordinator || count_steps(space, query) > 1 ||
      !is_repeatable(space, query)) {
    return std::nullopt;
  }
  for (const PlacedRelation* reducer : reducers_of(space, semi_join)) {
    for (const ExprPtr& link : join_conditions(placed, *reducer, semi_join.conditions)) {
      if (auto lookup = lookup_by(space.program, placed, *reducer, link)) return lookup;
    }
  }
  return std::nullopt;
}

/// A batch of one, to see whether the site can express it.
ExprPtr sample_batch(const Exprs& targets) {
  if (targets.size() == 1) return compare(Op::Equal, targets[0], targets[0]);
  const auto point = [](Exprs at) { return function("point", Type::Point, std::move(at)); };
  const ExprPtr cone = function("circle", Type::Circle, {point({number(0), number(0)}), number(1)});
  return compare(Op::Equal, function("contains", Type::Integer, {point(targets), cone}),
                 integer(1));
}

QueryPtr lookup_query(const Program& program, const Lookup& lookup) {
  Query query = rows_of(program, *lookup.reducer);
  const Exprs& sources = lookup.sources;
  query.distinct = true;
  query.items = {{sources[0], "wanted"}};
  if (sources.size() == 3) {
    query.items = {{cast(sources[0], Type::Double), "lon"},
                   {cast(sources[1], Type::Double), "lat"},
                   {sources[2] + number(cone_margin), "radius"}};
  }
  return make(std::move(query));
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
  const std::optional<Lookup> lookup = find_lookup(space, placed, semi_join);
  if (!lookup) return std::nullopt;
  PlacedRelation sample = placed;
  sample.where.push_back(sample_batch(lookup->targets));
  // A batch's SQL is emitted only as the plan runs, so here the dialect is always asked.
  const QueryPtr query = make(rows_of(space.program, sample));
  if (!has_all_for(space, query, placed.site) || !dialect_takes(space, query, placed.site)) {
    return std::nullopt;
  }

  ColumnIds columns;
  Fragment fragment = fragment_of(space, placed, columns);
  fragment.size = reduced_size(placed, *lookup->reducer);
  fragment.targets = lookup->targets;
  Fragment reducer = place(space, lookup_query(space.program, *lookup));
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

double cost_of_fetching(const Workspace& space, const PlacedRelation& placed,
                        const SemiJoin& semi_join) {
  const std::optional<Lookup> lookup = find_lookup(space, placed, semi_join);
  return lookup ? std::min(lookup->cost(), placed.size.rows) : placed.size.rows;
}

PlacedRelation fetch(Workspace& space, const PlacedRelation& placed, Site site,
                     const SemiJoin& semi_join, Pending& pending) {
  if (placed.site == site || placed.site == space.coordinator)
    return move_to(space, placed, site, pending);
  const Strategy strategy = space.options.strategy;
  std::optional<PlacedRelation> reduced;
  if (strategy == Strategy::Fan) reduced = fetch_by_upload(space, placed, site, semi_join);
  const bool wants_batches = strategy == Strategy::Auto
                                 ? cost_of_fetching(space, placed, semi_join) < placed.size.rows
                                 : !takes_uploads(placed.site);
  if (!reduced && wants_batches) reduced = fetch_in_batches(space, placed, site, semi_join);
  return reduced ? *reduced : move_to(space, placed, site, pending);
}

}  // namespace adql::planning
