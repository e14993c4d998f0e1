#include "plan/tiles/join_index.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "adql/compiler/compile.h"
#include "compiler/bound/build.h"
#include "compiler/bound/fold_constants.h"
#include "compiler/geometry/cones.h"
#include "compiler/match/join_list.h"
#include "compiler/match/match.h"
#include "plan/sources/identities.h"
#include "plan/sources/implication.h"
#include "plan/sources/table_names.h"
#include "plan/tiles/input_tables.h"

namespace adql {
namespace {

using bound::ExprPtr;
using bound::Exprs;
using bound::RelationPtr;

/// A constant upper bound on how far apart two rows are, in degrees or in sigmas.
struct PairBound {
  std::array<Exprs, 2> members;  ///< What the measure reads of each row.
  double limit = 0;
  bool inclusive = false;
  bool exact = false;  ///< Its condition holds for every pair within the limit.

  bool implies(const PairBound& wider) const {
    const auto same = [&](std::size_t mine, std::size_t theirs) {
      return std::ranges::equal(members[mine], wider.members[theirs], bound::equal);
    };
    return ((same(0, 0) && same(1, 1)) || (same(0, 1) && same(1, 0))) &&
           (limit < wider.limit || (limit == wider.limit && (wider.inclusive || !inclusive)));
  }
};

Exprs inputs_of(const geometry::Spot& spot) {
  return {bound::text(to_string(spot.frame)), spot.lon, spot.lat};
}

Exprs inputs_of(const match::Member& member) {
  Exprs inputs{member.lon, member.lat, member.sigma};
  if (const auto& e = member.ellipse) inputs.insert(inputs.end(), {e->major, e->minor, e->angle});
  if (member.sums) inputs.push_back(member.sums->chi2);
  return inputs;
}

std::vector<PairBound> pair_bounds_in(const bound::Program& program, const ExprPtr& condition) {
  std::vector<PairBound> bounds;
  if (const auto link = geometry::link_in(program, condition)) {
    if (const auto limit = bound::constant_number(link->reach)) {
      bounds.push_back(
          {{inputs_of(link->a), inputs_of(link->b)}, *limit, link->inclusive, link->exact});
    }
  }
  for (const match::Bound& found : match::bounds_in(condition)) {
    const match::Members pair = match::members_of(found.match);
    const auto limit = bound::constant_number(found.limit);
    if (pair.size() != 2 || !limit) continue;
    bounds.push_back(
        {{inputs_of(pair[0]), inputs_of(pair[1])}, *limit, found.inclusive, found.exact});
  }
  return bounds;
}

bool follows_from(const bound::Program& program, const Exprs& conditions, const ExprPtr& needed) {
  for (const PairBound& wider : pair_bounds_in(program, needed)) {
    for (const ExprPtr& condition : conditions) {
      const auto is_narrower = [&](const PairBound& given) { return given.implies(wider); };
      if (wider.exact && std::ranges::any_of(pair_bounds_in(program, condition), is_narrower))
        return true;
    }
  }
  return !planning::find_row(program, conditions, {needed});
}

class IndexUser {
 public:
  /// `pairs` is the index's query, bound by itself.
  IndexUser(bound::Program& program, bound::Program pairs, std::shared_ptr<const Table> index)
      : program_(program),
        pairs_(std::move(pairs)),
        index_(std::move(index)),
        inputs_(bound::leaves(pairs_.result->from)) {}

  const bound::Relations& inputs() const { return inputs_; }

  /// The block with the index joined in, if the index holds all the pairs that it needs.
  std::optional<bound::Query> apply(bound::Query query) {
    if (!query.from) return std::nullopt;
    const match::JoinList joins = match::list_joins(query);
    for (std::size_t first = 0; first < joins.units.size(); ++first) {
      for (std::size_t second = 0; second < joins.units.size(); ++second) {
        match::JoinList changed = joins;
        if (first == second || !join_by_index(changed, {first, second})) continue;
        match::assemble_joins(changed, query);
        return query;
      }
    }
    return std::nullopt;
  }

 private:
  bool join_by_index(match::JoinList& joins, const std::array<std::size_t, 2>& units) {
    bound::Substitution columns;
    for (std::size_t i = 0; i < 2; ++i) {
      RelationPtr& unit = joins.units[units[i]];
      if (unit->table != inputs_[i]->table) return false;
      for (const bound::ColumnId id : inputs_[i]->columns) {
        columns[id] = tiles::column_of(program_, unit, pairs_.info(id).column);
      }
    }
    for (const ExprPtr& needed : bound::conjuncts(pairs_.result->where)) {
      if (!follows_from(program_, joins.conditions, bound::substitute(needed, columns)))
        return false;
    }

    hide_bounds(joins.conditions, match::Owners({joins.units[units[0]], joins.units[units[1]]}));
    RelationPtr index = bound::make(bound::Relation{.alias = "pairs", .table = index_});
    for (const bound::Item& key : pairs_.result->items) {
      const auto stored = std::ranges::find(index_->columns, key.name, &Column::name);
      if (stored == index_->columns.end()) return false;
      joins.conditions.push_back(bound::compare(bound::Op::Equal,
                                                bound::substitute(key.expr, columns),
                                                tiles::column_of(program_, index, *stored)));
    }
    joins.units.insert(
        joins.units.begin() + static_cast<std::ptrdiff_t>(std::max(units[0], units[1])), index);
    return true;
  }

  /// Wraps the positional conditions in a CASE. They still filter the pairs, but the compiler no
  /// longer turns them into a search of the sky.
  void hide_bounds(Exprs& conditions, const match::Owners& owners) const {
    for (ExprPtr& condition : conditions) {
      const bool positional =
          geometry::link_in(program_, condition) || !match::bounds_in(condition).empty();
      if (!positional || owners.of(condition) != match::Owners::Set{0, 1}) continue;
      condition = bound::compare(bound::Op::Equal,
                                 bound::choose(condition, bound::integer(1), bound::integer(0)),
                                 bound::integer(1));
    }
  }

  bound::Program& program_;
  bound::Program pairs_;
  std::shared_ptr<const Table> index_;
  bound::Relations inputs_;
};

/// Why the index may be out of date; empty if it is not.
std::string staleness(const JoinIndex& index, const IndexUser& user, const Federation& federation) {
  for (std::size_t i = 0; i < 2; ++i) {
    const Table& table = *user.inputs()[i]->table;
    const std::string now = release_of(federation, table);
    if (now.empty() || index.releases[i].empty()) {
      return fmt::format("the release of {} {} not known", table.name, now.empty() ? "is" : "was");
    }
    if (now != index.releases[i]) {
      return fmt::format("{} has gone from release {} to {}", table.name, index.releases[i], now);
    }
  }
  return {};
}

}  // namespace

void use_join_indexes(bound::Program& program, const std::vector<JoinIndex>& indexes,
                      const Federation& federation, Context& context) {
  if (indexes.empty() || !context.options.optimise) return;
  fold_constants(program);
  CompileOptions options = context.options;
  options.mode = Mode::Extended;
  for (const JoinIndex& index : indexes) {
    const Parsed parsed = parse(index.pairs);
    Context aside{options};  // If it does not bind, it is of tables that this query cannot name.
    std::optional<bound::Program> pairs = parsed.tree ? bind(*parsed.tree, aside) : std::nullopt;
    auto table = planning::find_table(options.catalog, index.archive, index.table);
    if (!pairs || !table || bound::leaves(pairs->result->from).size() != 2) continue;
    fold_constants(*pairs);
    IndexUser user(program, *std::move(pairs), std::move(table));
    const std::string stale = staleness(index, user, federation);
    bound::rewrite_queries(program, [&](const bound::QueryPtr& block) {
      std::optional<bound::Query> changed = user.apply(*block);
      if (!changed) return block;
      if (!stale.empty()) {
        context.explain("match-again", fmt::format("{} is not used: {}", index.table, stale));
        return block;
      }
      context.explain("join-index", fmt::format("the pairs come from {}, with no search of the sky",
                                                index.table));
      return bound::make(*std::move(changed));
    });
  }
}

}  // namespace adql
