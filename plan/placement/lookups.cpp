#include "plan/placement/lookups.h"

#include "compiler/bound/build.h"
#include "compiler/match/formulas.h"
#include "plan/placement/conditions.h"
#include "plan/placement/extremes.h"

namespace adql::planning {

using namespace bound;

namespace {

/// A member whose position one side gives alone, and the degrees that it may lie from there.
struct Anchor {
  match::Member member;
  match::Scalar drift;
};

/// No fewer years than the member moves for. The table's share of them is kept apart from the
/// list's, so that it can be bounded alone.
match::Scalar years_of(const match::Motion& motion) {
  using match::Scalar;
  constexpr double pivot = 2000;
  const Scalar own(motion.epoch);
  pool::vector<Scalar> spans;
  for (const ExprPtr& epoch : motion.targets) {
    const Scalar target(epoch);
    spans.push_back(match::or_zero(own.is_constant() || target.is_constant()
                                       ? magnitude(target - own)
                                       : magnitude(target - pivot) + magnitude(own - pivot)));
  }
  return geometry::greatest(spans);
}

/// A moving member is sought where it is stored, since that is what an index holds.
Anchor at_rest(const match::Member& member) {
  using match::Scalar;
  if (!member.motion) return {{member.lon, member.lat, match::widest_sigma(member).expr()}};
  const match::Motion& motion = *member.motion;
  const Scalar years = years_of(motion);
  const Scalar sigma = match::positive(Scalar(motion.sigma)) + Scalar(motion.speed_error) * years;
  return {{motion.lon, motion.lat, sigma.expr()}, Scalar(motion.speed) * years};
}

bool is_placed_by(const match::Member& member, const ColumnSet& columns) {
  const ColumnSet read = free_columns(member.lon + member.lat);
  return !read.empty() && is_within(read, columns);
}

std::optional<Anchor> anchor_in(const match::Members& members, const PlacedRelation& side,
                                bool may_move) {
  const ColumnSet columns = columns_in(side.from);
  for (const match::Member& member : members) {
    const bool is_whole = is_within(match::columns_of(member), columns);
    if (may_move && is_whole && is_placed_by(member, columns)) return Anchor{member};
    if (Anchor anchor = at_rest(member); is_placed_by(anchor.member, columns)) return anchor;
  }
  return std::nullopt;
}

std::optional<Lookup> lookup_by_match(Program& program, const PlacedRelation& table,
                                      const PlacedRelation& list, const match::Bound& bound) {
  const match::Members members = match::members_of(bound.match);
  std::optional<Anchor> own = anchor_in(members, table, false);
  std::optional<Anchor> centre = anchor_in(members, list, true);
  if (!own || !centre) return std::nullopt;
  Extremes extremes(program, table);
  for (Anchor* anchor : {&*own, &*centre}) {
    anchor->member.sigma = extremes.greatest(anchor->member.sigma);
    const ExprPtr drift = extremes.greatest(anchor->drift.expr());
    if (!anchor->member.sigma || !drift) return std::nullopt;
    anchor->drift = match::or_zero(match::Scalar(drift));
  }
  const match::Scalar reach(match::greatest_separation(centre->member, own->member, bound.limit));
  const ExprPtr radius = (reach + own->drift + centre->drift).expr();
  ColumnSet known = columns_in(list.from);
  known.insert(extremes.columns().begin(), extremes.columns().end());
  if (!can_be_tested_on(radius, known)) return std::nullopt;
  return Lookup{{own->member.lon, own->member.lat},
                {centre->member.lon, centre->member.lat, radius},
                extremes.query(),
                extremes.columns()};
}

}  // namespace

std::optional<Lookup> lookup_by(Program& program, const PlacedRelation& table,
                                const PlacedRelation& list, const ExprPtr& link) {
  const ColumnSet own = columns_in(table.from);
  if (const auto near = loose_proximity_in(program, link, own)) {
    Extremes extremes(program, table);
    const ExprPtr radius = extremes.greatest(near->radius);
    if (!radius) return std::nullopt;
    return Lookup{{near->lon, near->lat},
                  {near->other_lon, near->other_lat, radius},
                  extremes.query(),
                  extremes.columns()};
  }
  for (std::size_t side = 0; side < 2 && link->op == Op::Equal; ++side) {
    const ExprPtr& key = link->args[side];
    const ExprPtr& source = link->args[1 - side];
    if (!is_geometry(key->type) && can_be_tested_on(key, own) &&
        can_be_tested_on(source, columns_in(list.from))) {
      return Lookup{{key}, {source}};
    }
  }
  for (const match::Bound& bound : match::bounds_in(link)) {
    if (auto lookup = lookup_by_match(program, table, list, bound)) return lookup;
  }
  return std::nullopt;
}

}  // namespace adql::planning
