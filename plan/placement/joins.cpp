// Ordering the tables of a FROM clause, and choosing where each join runs.

#include <tuple>

#include "base/text.h"
#include "compiler/bound/build.h"
#include "plan/placement/conditions.h"
#include "plan/placement/matches.h"
#include "plan/placement/placer.h"
#include "plan/placement/sizes.h"
#include "plan/writer/adql_writer.h"

namespace adql::planning {

using namespace bound;

namespace {

bool are_linked(const RelationPtr& one, const RelationPtr& other, const Exprs& conditions) {
  const ColumnSet left = columns_in(one);
  const ColumnSet right = columns_in(other);
  return std::ranges::any_of(conditions, [&](const ExprPtr& on) { return links(on, left, right); });
}

template <typename Test>
Exprs take_conditions(Exprs& conditions, const Test& test) {
  const auto rest = std::stable_partition(conditions.begin(), conditions.end(), test);
  Exprs taken(conditions.begin(), rest);
  conditions.erase(conditions.begin(), rest);
  return taken;
}

/// An inner join of two pieces at one site, which takes the conditions that it cannot do without.
Piece inner_join(const Piece& left, const Piece& right, Exprs& conditions) {
  const bool linked = are_linked(left.from, right.from, conditions);
  const ColumnSet one = columns_in(left.from);
  const ColumnSet other = columns_in(right.from);
  const ColumnSet both = columns_in(bound::join(JoinKind::Inner, left.from, right.from));
  const Exprs on = take_conditions(conditions, [&](const ExprPtr& condition) {
    return !condition->has_subquery && can_be_tested_on(condition, both) &&
           (!linked || links(condition, one, other));
  });
  Piece joined{bound::join(JoinKind::Inner, left.from, right.from, all_of(on)), left.site,
               size_of_join(left.size, right.size, JoinKind::Inner, linked), left.where};
  joined.where.insert(joined.where.end(), right.where.begin(), right.where.end());
  return joined;
}

/// The piece's rows as one relation, where its conditions cannot be moved past an outer join.
Piece enclosed(Program& program, Piece piece) {
  if (piece.where.empty()) return piece;
  piece.from = enclose(program, piece.from, provided_columns(piece.from), {}, all_of(piece.where));
  piece.where.clear();
  return piece;
}

/// The conditions on the side that is kept stay in WHERE, and those on the other go into ON.
Piece outer_join(Program& program, Relation join, Piece left, Piece right) {
  for (Piece* side : {&left, &right}) {
    const bool is_random = std::ranges::any_of(side->where, &Expr::is_random);
    if (is_random || join.join == JoinKind::Full) *side = enclosed(program, *side);
  }
  const Piece& kept = join.join == JoinKind::Right ? right : left;
  const Piece& optional = join.join == JoinKind::Right ? left : right;
  join.left = left.from;
  join.right = right.from;
  join.on = all_of({join.on, all_of(optional.where)});
  if (!join.on) join.on = truth(true);
  return {make(std::move(join)), left.site, {}, kept.where};
}

std::size_t rank_in(const std::vector<std::string>& order, Site site) {
  const auto found = std::ranges::find_if(order, [&](const std::string& name) {
    return equal_ignoring_case(name, node_label(site->node));
  });
  return static_cast<std::size_t>(found - order.begin());
}

}  // namespace

/// Applies all of `own`, and takes from `offered` what can be applied without a journey.
Piece Placer::place_from(const RelationPtr& from, Pending& own, Exprs& offered) {
  const std::vector<RelationPtr> parts = split_joins(from, own.conditions);
  std::set<ExprPtr> optional(offered.begin(), offered.end());
  for (const ExprPtr& condition : own.conditions) optional.erase(condition);
  own.conditions.insert(own.conditions.end(), offered.begin(), offered.end());

  std::vector<Piece> pieces;
  pieces.reserve(parts.size());
  for (const RelationPtr& part : parts) pieces.push_back(place_part(part, own.conditions));
  Piece piece = chain(join_neighbours(std::move(pieces), own.conditions), own);

  offered =
      take_conditions(own.conditions, [&](const auto& one) { return optional.contains(one); });
  // Subqueries, and so drop-outs, come last, when the rows are fewest.
  std::stable_partition(own.conditions.begin(), own.conditions.end(),
                        std::not_fn(&Expr::has_subquery));
  while (!own.conditions.empty()) piece = apply_first(piece, own);
  return piece;
}

Piece Placer::place_part(const RelationPtr& part, Exprs& conditions) {
  Piece piece{part, space_.scratch};
  if (part->kind == Relation::Kind::Join) {
    piece = place_outer_join(*part, conditions);
  } else if (part->query && gives_computed_shapes(part->query)) {
    piece.from = with_query(part, bring(part->query, space_.scratch));
  } else if (part->query) {
    const Fragment fragment = place(part->query);
    piece = {with_query(part, fragment.query), fragment.site};
  } else if (part->table && !is_input(*part)) {
    piece.site = space_.site_of(*part->table);
  }
  piece.size = size_of(space_, part);
  absorb(piece, conditions);
  return piece;
}

Piece Placer::place_outer_join(const Relation& join, Exprs& conditions) {
  Exprs on = conjuncts(join.on);
  Exprs nothing;
  const auto place_side = [&](const RelationPtr& side, bool is_kept) {
    Pending own;
    Exprs& offered = is_kept ? conditions : on;
    return place_from(side, own, join.join == JoinKind::Full ? nothing : offered);
  };
  const Piece left = place_side(join.left, join.join != JoinKind::Right);
  const Piece right = place_side(join.right, join.join == JoinKind::Right);

  const Relevance of_left{join.join == JoinKind::Right ? &right : nullptr, on};
  const bool keeps_right = join.join == JoinKind::Right || join.join == JoinKind::Full;
  const Relevance of_right{keeps_right ? nullptr : &left, on};
  const bool linked = join.best_by || are_linked(left.from, right.from, on);
  const Size size = size_of_join(left.size, right.size, join.join, linked);
  Pending none;
  return first_that_runs(
      sites_for_join(left, of_left, right, of_right, size), none, [&](Site site, Pending& pending) {
        Relation here = join;
        here.on = bring(all_of(on), site, nullptr);
        here.best_by = bring(join.best_by, site, nullptr);
        Piece joined = outer_join(space_.program, here, fetch(left, site, of_left, pending),
                                  fetch(right, site, of_right, pending));
        if (!keeps_right) joined.implied = partial_matches(conditions, columns_in(joined.from));
        return joined;
      });
}

/// Tables of one site that are linked to each other become one piece, and so one statement.
std::vector<Piece> Placer::join_neighbours(std::vector<Piece> pieces, Exprs& conditions) {
  for (std::size_t first = 0; first < pieces.size(); ++first) {
    std::vector<Piece> rest = pieces;
    Exprs left_over = conditions;
    Piece& group = rest[first];
    for (std::size_t i = first + 1; i < rest.size(); ++i) {
      if (rest[i].site != group.site || !are_linked(group.from, rest[i].from, left_over)) continue;
      group = inner_join(group, rest[i], left_over);
      rest.erase(rest.begin() + static_cast<std::ptrdiff_t>(i));
      i = first;
    }
    if (rest.size() == pieces.size()) continue;
    group.implied = partial_matches(left_over, columns_in(group.from));
    if (!runs(group)) continue;
    absorb(group, left_over);
    pieces = std::move(rest);
    conditions = std::move(left_over);
  }
  return pieces;
}

/// Starts from the fewest rows, and each time joins the smallest piece that is linked to the rest.
Piece Placer::chain(std::vector<Piece> pieces, Pending& pending) {
  std::ranges::stable_sort(pieces, {}, [&](const Piece& piece) {
    return std::tuple(rank_in(space_.options.order, piece.site), piece.size.rows);
  });
  const auto seed = std::make_shared<const Piece>(pieces.front());
  Piece so_far = pieces.front();
  pieces.erase(pieces.begin());
  while (!pieces.empty()) {
    auto next = std::ranges::find_if(pieces, [&](const Piece& piece) {
      return are_linked(so_far.from, piece.from, pending.conditions);
    });
    if (next == pieces.end()) next = pieces.begin();
    so_far = join(so_far, *next, pending);
    so_far.seed = seed;
    absorb(so_far, pending.conditions);
    pieces.erase(next);
  }
  return so_far;
}

Piece Placer::join(const Piece& left, const Piece& right, Pending& pending) {
  const Relevance of_left{&right, pending.conditions};
  const Relevance of_right{&left, pending.conditions};
  const bool linked = are_linked(left.from, right.from, pending.conditions);
  const Size size = size_of_join(left.size, right.size, JoinKind::Inner, linked);
  // In a fan it is the first piece that narrows the others, and never they that narrow it.
  const Relevance narrows_left = space_.options.strategy == Strategy::Auto ? of_left : Relevance{};
  const std::vector<Site> sites = sites_for_join(left, narrows_left, right, of_right, size);
  return first_that_runs(sites, pending, [&](Site site, Pending& rest) {
    const Piece one = fetch(left, site, narrows_left, rest);
    const Piece other = fetch(right, site, of_right, rest);
    Piece joined = inner_join(one, other, rest.conditions);
    joined.implied = partial_matches(rest.conditions, columns_in(joined.from));
    return joined;
  });
}

std::vector<Site> Placer::sites_for_join(const Piece& left, const Relevance& of_left,
                                         const Piece& right, const Relevance& of_right,
                                         Size joined) const {
  if (!can_move(left) || !can_move(right)) return {space_.scratch};
  if (space_.options.strategy == Strategy::Chain) return {right.site, left.site, space_.scratch};
  // On a tie the scratch database wins, since both sides can then come to it at once.
  std::vector<Site> sites{space_.scratch, right.site, left.site};
  if (space_.options.strategy != Strategy::Auto) return sites;
  const double left_cost = cost_of_fetching(left, of_left);
  const double right_cost = cost_of_fetching(right, of_right);
  std::ranges::stable_sort(sites, {}, [&](Site site) {
    return (site == left.site ? 0 : left_cost) + (site == right.site ? 0 : right_cost) +
           (site == space_.scratch ? 0 : joined.rows);
  });
  return sites;
}

}  // namespace adql::planning
