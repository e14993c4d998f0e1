#include "plan/tiles/tiled_join.h"

#include <algorithm>
#include <optional>

#include "compiler/bound/build.h"
#include "compiler/geometry/cones.h"
#include "compiler/match/join_list.h"
#include "plan/placement/workspace.h"
#include "plan/tiles/links.h"

namespace adql::tiles {
namespace {

using bound::ExprPtr;
using bound::Exprs;
using bound::Op;
using bound::Query;
using match::Owners;

[[noreturn]] void throw_not_tiled(SourceRange range, const std::string& what, const char* hint) {
  throw Error("cannot-tile"_code, range, "a crossmatch " + what, hint);
}

void check_plain(const bound::Program& program) {
  const Query& query = *program.result;
  if (query.set_op != bound::SetOp::None || query.distinct || is_grouped(query) ||
      ranks_rows(query)) {
    throw_not_tiled(query.range, "is one SELECT, with no DISTINCT, grouping, window or TOP",
                    "store the join, and then query the stored table");
  }
  const bound::Relations tables = planning::all_leaves(program.result);
  const auto is_table = [](const bound::RelationPtr& leaf) { return leaf->table != nullptr; };
  const auto has_subquery = [](const bound::Item& item) { return item.expr->has_subquery; };
  if (tables.size() != 2 || !std::ranges::all_of(tables, is_table) ||
      std::ranges::any_of(query.items, has_subquery)) {
    throw_not_tiled(query.range, "joins two tables, and reads no other table or subquery",
                    "for a third table, join the stored result with it");
  }
  if (query.is_random) {
    throw_not_tiled(query.range, "cannot use RAND, since it could not be resumed or rebuilt", "");
  }
}

/// Sets the kind, the tables and the conditions of `join`. Gives the conditions that can remove a
/// row of the first table from the result.
Exprs classify_join(const Query& query, TiledJoin& join) {
  using Kind = TiledJoin::Kind;
  const bound::Relation& from = *query.from;
  Exprs where = bound::conjuncts(query.where);
  if (from.one_to_one) {
    throw_not_tiled(from.range, "cannot be ONE TO ONE, since rows compete across tiles",
                    "use `adqlc run`");
  }
  if (from.left && from.join != bound::JoinKind::Full) {
    const bool flipped = from.join == bound::JoinKind::Right;
    join.sides[0].table = flipped ? from.right : from.left;
    join.sides[1].table = flipped ? from.left : from.right;
    join.conditions = bound::conjuncts(from.on);
    if (from.best_by) join.kind = Kind::Best;
    if (from.join != bound::JoinKind::Inner) join.kind = Kind::Left;
    if (join.kind != Kind::Inner) return where;
    join.conditions.insert(join.conditions.end(), where.begin(), where.end());
    return join.conditions;
  }
  for (const ExprPtr& condition : where) {
    const ExprPtr& test = condition->op == Op::Not ? condition->args[0] : condition;
    if (test->op != Op::Exists || !test->query()->from) continue;
    if (is_grouped(*test->query())) {
      throw_not_tiled(test->query()->range, "has no grouping or aggregate inside EXISTS",
                      "write EXISTS (SELECT * FROM ... WHERE ...)");
    }
    join.kind = test == condition ? Kind::Exists : Kind::Dropout;
    join.sides[0].table = query.from;
    join.sides[1].table = test->query()->from;
    join.conditions = bound::conjuncts(test->query()->where);
    return where;
  }
  throw_not_tiled(query.range, "is an inner, left or right join, a drop-out, or [NOT] EXISTS", "");
}

/// (x + y) / 3600 as x / 3600 + y / 3600, and likewise for a product. Null for anything else.
ExprPtr multiplied_out(const ExprPtr& value) {
  if ((value->op != Op::Multiply && value->op != Op::Divide) || !is_floating(value->type))
    return nullptr;
  const bool is_flipped = value->op == Op::Multiply && !value->args[0]->has_column;
  const ExprPtr& sum = value->args[is_flipped ? 1 : 0];
  const std::optional<double> constant = bound::constant_number(value->args[is_flipped ? 0 : 1]);
  if (sum->op != Op::Add || constant.value_or(0) == 0) return nullptr;
  const ExprPtr factor = bound::number(value->op == Op::Divide ? 1 / *constant : *constant);
  return sum->args[0] * factor + sum->args[1] * factor;
}

/// Gives each term of a radius to the side whose table it reads. False if one reads both tables.
bool add_reach(const ExprPtr& reach, const Owners& owners, TiledJoin& join) {
  const Owners::Set read = owners.of(reach);
  if (const std::optional<double> constant = bound::constant_number(reach)) {
    join.reach += std::max(*constant, 0.0);
  } else if (read.size() <= 1) {
    join.sides[read.contains(1) ? 1 : 0].reaches.push_back(reach);
  } else if (const ExprPtr sum = multiplied_out(reach)) {
    return add_reach(sum, owners, join);
  } else {
    return reach->op == Op::Add && add_reach(reach->args[0], owners, join) &&
           add_reach(reach->args[1], owners, join);
  }
  return true;
}

/// The join with its positions and radius taken from `link`, if that links one side to the other.
std::optional<TiledJoin> placed_by(geometry::Link link, const Owners& owners, TiledJoin join) {
  const auto reads = [&](const geometry::Spot& spot) { return owners.of(spot.lon + spot.lat); };
  if (reads(link.a) == Owners::Set{1}) std::swap(link.a, link.b);
  if (reads(link.a) != Owners::Set{0} || reads(link.b) != Owners::Set{1} ||
      !add_reach(link.reach, owners, join)) {
    return std::nullopt;
  }
  const geometry::Position second =
      convert(position_at(geometry::Scalar(link.b.lon), geometry::Scalar(link.b.lat)), link.b.frame,
              link.a.frame);
  join.sides[0].lon = link.a.lon;
  join.sides[0].lat = link.a.lat;
  join.sides[1].lon = second.lon.expr();
  join.sides[1].lat = second.lat.expr();
  return join;
}

Exprs conditions_on(const Exprs& conditions, const Owners& owners, int side) {
  Exprs own = conditions;
  std::erase_if(own, [&](const ExprPtr& condition) {
    return condition->has_subquery || owners.of(condition) != Owners::Set{side};
  });
  return own;
}

}  // namespace

TiledJoin find_tiled_join(const bound::Program& program) {
  check_plain(program);
  TiledJoin join;
  const Exprs on_first = classify_join(*program.result, join);
  const Owners owners({join.sides[0].table, join.sides[1].table});
  join.sides[0].filters = conditions_on(on_first, owners, 0);
  join.sides[1].filters = conditions_on(join.conditions, owners, 1);
  for (const geometry::Link& link : links_in(program, join.conditions, Positions::Moved)) {
    if (std::optional<TiledJoin> placed = placed_by(link, owners, join)) return *std::move(placed);
  }
  throw_not_tiled(
      program.result->range, "needs an upper bound on how far apart the rows of a pair lie",
      "join on XMATCH(a, b) < 3, or on DISTANCE(...) < a radius from one of the tables");
}

}  // namespace adql::tiles
