// chi2 never falls as members are added, so any two members of a match are themselves a match
// within its limit. That gives each member a search radius around one that was joined before it.

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "base/text.h"
#include "compiler/bound/build.h"
#include "compiler/match/join_list.h"
#include "compiler/match/steps.h"

namespace adql::match {
namespace {

using namespace bound;

/// The member as its own row gives it, before any motion.
Member at_rest(const Member& member) {
  if (!member.motion) return member;
  return {member.motion->lon, member.motion->lat, member.motion->sigma};
}

ColumnSet position_columns(const Member& member) {
  const Member rest = at_rest(member);
  return free_columns(operation(Op::Add, Type::Double, {rest.lon, rest.lat}));
}

/// One bound for each match: the least constant one, else the first.
std::vector<Bound> tightest_bounds(const ExprPtr& condition) {
  std::vector<Bound> tightest;
  for (const Bound& bound : bounds_in(condition)) {
    const auto same = [&](const Bound& known) { return equal(known.match, bound.match); };
    const auto known = std::ranges::find_if(tightest, same);
    if (known == tightest.end()) {
      tightest.push_back(bound);
    } else if (const auto limit = constant_number(bound.limit)) {
      if (*limit < constant_number(known->limit).value_or(*limit + 1)) *known = bound;
    }
  }
  std::erase_if(tightest, [](const Bound& bound) {
    return bound.match->args.size() < 2 || bound.match->is_random;
  });
  return tightest;
}

/// Makes the searches for the matches of one block.
class Searcher {
 public:
  Searcher(Program& program, Relations tables)
      : program_(program), tables_(std::move(tables)), owners_(tables_) {}

  /// Members whose tables come before `first_table` are taken to be joined already.
  Exprs searches_for(const ExprPtr& condition, int first_table = 0) {
    Exprs searches;
    Exprs on_sky_tests;
    for (const Bound& bound : tightest_bounds(condition)) {
      Members members = members_of(bound.match);
      std::ranges::stable_sort(members, {}, [&](const Member& m) { return table_of(m); });
      // An index on wrapped longitudes finds -999 at 81 degrees, and a search may be left out.
      for (const Member& member : members) {
        const Member rest = at_rest(member);
        const Truth on_sky = member.sums ? true : is_on_sky(Scalar(rest.lon), Scalar(rest.lat));
        if (!on_sky.is(true)) on_sky_tests.push_back(on_sky.expr());
      }
      for (std::size_t i = 1; i < members.size(); ++i) {
        const Member* anchor = anchor_for(members, i);
        if (anchor == nullptr || table_of(members[i]) < first_table) continue;
        searches.push_back(search(surer_of(members[0], *anchor), members[i], bound.limit,
                                  i + 1 == members.size()));
      }
    }
    return conjuncts(all_of({all_of(searches), all_of(on_sky_tests)}));
  }

 private:
  /// The last table that the member's position needs.
  int table_of(const Member& member) const {
    const Owners::Set read = owners_.of(position_columns(member));
    return read.empty() ? Owners::outside : *read.rbegin();
  }

  /// Of the members in earlier tables, the most precise if that is known, else the latest.
  const Member* anchor_for(const Members& members, std::size_t index) const {
    const Member* best = nullptr;
    for (std::size_t i = 0; i < index; ++i) {
      if (table_of(members[i]) == table_of(members[index])) continue;
      const auto sigma = constant_number(members[i].sigma);
      const auto best_sigma = best != nullptr ? constant_number(best->sigma) : std::nullopt;
      if (!sigma || !best_sigma || *sigma <= *best_sigma) best = &members[i];
    }
    return best;
  }

  /// Row by row, the one with the smaller error. A row with a huge error meets all the rows of the
  /// other's table, and must not then widen the next search for each of them.
  Member surer_of(const Member& first, const Member& anchor) const {
    const auto is_plain = [&](const Member& m) {
      return !m.motion && !m.ellipse && !m.sums && table_of(m) != Owners::outside;
    };
    if (!anchor.sigma->has_column || table_of(first) == table_of(anchor) || !is_plain(first) ||
        !is_plain(anchor))
      return anchor;
    const ExprPtr first_is_surer = compare(Op::Less, first.sigma, anchor.sigma);
    const auto pick = [&](const ExprPtr& a, const ExprPtr& b) {
      return choose(first_is_surer, cast(a, Type::Double), cast(b, Type::Double));
    };
    return {pick(first.lon, anchor.lon), pick(first.lat, anchor.lat),
            pick(first.sigma, anchor.sigma)};
  }

  /// The match can be tested only once its last member is joined. For an earlier member the search
  /// is therefore a condition of its own, and for the last it is only a hint.
  ExprPtr search(const Member& a, const Member& b, const ExprPtr& limit, bool last) {
    const Member from = drifts(a) ? at_rest(a) : a;
    const Member to = drifts(b) ? at_rest(b) : b;
    const bool plain = !drifts(a) && !drifts(b) &&
                       (!limit->has_column || (is_own(limit, a) && !b.sigma->has_column) ||
                        (is_own(limit, b) && !a.sigma->has_column));
    const ExprPtr radius =
        plain ? greatest_separation(a, b, limit) : (share(a, limit) + share(b, limit)).expr();
    Exprs args{from.lon, from.lat, to.lon, to.lat};
    if (!last) return compare(Op::LessEqual, function("separation", Type::Double, args), radius);
    args.push_back(radius);
    return function("near", Type::Condition, args);
  }

  bool is_own(const ExprPtr& expr, const Member& member) const {
    return std::ranges::includes(owners_.of(position_columns(member)), owners_.of(expr));
  }

  /// True if the member's moved position depends on the epoch in another table's row.
  bool drifts(const Member& member) const { return member.motion && !is_own(member.lon, member); }

  /// The part of a search's radius that is due to one member, from its own row alone.
  Scalar share(const Member& member, const ExprPtr& limit) {
    const Scalar sigmas = is_own(limit, member) ? Scalar(limit) : extreme("max", limit);
    if (!drifts(member)) return arc_spanning(sigmas, widest_sigma(member));
    const Motion& motion = *member.motion;
    pool::vector<Scalar> spans;
    for (const ExprPtr& target : motion.targets) {
      for (const FunctionId end : {FunctionId("min"), FunctionId("max")}) {
        const Scalar epoch = is_own(target, member) ? Scalar(target) : extreme(end, target);
        spans.push_back(or_zero(magnitude(epoch - Scalar(motion.epoch))));
      }
    }
    const Scalar years = geometry::greatest(spans);
    const Scalar sigma = Scalar(motion.sigma) + Scalar(motion.speed_error) * years;
    return arc_spanning(sigmas, sigma) + Scalar(motion.speed) * years;
  }

  /// The MIN or MAX of `value` over its whole table; `value` itself where that cannot be had.
  Scalar extreme(FunctionId name, const ExprPtr& value) {
    const Owners::Set read = owners_.of(value);
    if (read.size() != 1 || read.contains(Owners::outside) || value->has_subquery) {
      return Scalar(value);
    }
    const RelationPtr& table = tables_[static_cast<std::size_t>(*read.begin())];
    const bool steady = !table->query || (!table->query->is_random && !ranks_rows(*table->query));
    if (!steady || !free_columns(table).empty()) return Scalar(value);
    Substitution renamed;
    const RelationPtr copy = fresh_copy(program_, table, renamed);
    const ExprPtr operand = cast(substitute(value, renamed), Type::Double);
    return Scalar(scalar(
        make(Query{.items = {{aggregate(name, Type::Double, {operand}), std::string(name.name())}},
                   .from = copy})));
  }

  Program& program_;
  Relations tables_;
  Owners owners_;
};

/// The members' tables, smallest first, each followed by the other tables that it is joined to.
void order_members(const Program& program, JoinList& joins, Context& context) {
  const Owners owners(joins.units);
  Owners::Set of_members;
  for (const Bound& bound : tightest_bounds(all_of(joins.conditions))) {
    of_members.merge(owners.of(bound.match));
  }
  of_members.erase(Owners::outside);
  const auto unit = [&](int index) { return joins.units[static_cast<std::size_t>(index)]; };
  std::map<int, double> rows;
  for (const int index : of_members)
    rows[index] = estimate_rows(program, unit(index), joins.conditions);
  std::vector<int> by_size(of_members.begin(), of_members.end());
  std::ranges::stable_sort(by_size, {}, [&](int index) { return rows[index]; });
  if (std::ranges::is_sorted(by_size)) return;

  Relations ordered;
  Owners::Set placed{Owners::outside};
  const auto place = [&](int index) {
    if (placed.insert(index).second) ordered.push_back(unit(index));
  };
  std::vector<std::string> names;
  for (const int member : by_size) {
    place(member);
    names.push_back(unit(member)->alias);
    for (const ExprPtr& condition : joins.conditions) {
      Owners::Set read = owners.of(condition);
      if (read.erase(member) == 1 && read.size() == 1 && !of_members.contains(*read.begin())) {
        place(*read.begin());
      }
    }
  }
  for (std::size_t i = 0; i < joins.units.size(); ++i) place(static_cast<int>(i));
  joins.units = std::move(ordered);
  context.explain("order-members", adql::join(names, ", "));
}

Relations tables_of(const JoinList& joins) {
  Relations tables;
  const auto add = [&](const RelationPtr& relation) {
    for (RelationPtr& leaf : leaves(relation)) tables.push_back(std::move(leaf));
  };
  for (const RelationPtr& unit : joins.units) add(unit);
  for (const RelationPtr& left_join : joins.left_joins) add(left_join->right);
  return tables;
}

RelationPtr search_in_join(Program& program, const RelationPtr& relation) {
  if (!relation->on) return relation;
  const bool inner = relation->join == JoinKind::Inner && !relation->best_by;
  const int first = inner ? 0 : static_cast<int>(leaves(relation->left).size());
  Exprs conditions = Searcher(program, leaves(relation)).searches_for(relation->on, first);
  if (conditions.empty()) return relation;
  conditions.push_back(relation->on);
  Relation searched = *relation;
  searched.on = all_of(conditions);
  return make(std::move(searched));
}

/// Warns of a match between tables that no condition ties together.
void warn_if_unbounded(const Query& query, const ExprPtr& match, Context& context) {
  const Relations tables = leaves(query.from);
  const Owners owners(tables);
  Owners::Set wanted = owners.of(match);
  wanted.erase(Owners::outside);
  if (wanted.size() < 2) return;

  std::vector<int> group(tables.size());
  std::iota(group.begin(), group.end(), 0);
  const auto group_of = [&](int table) { return group[static_cast<std::size_t>(table)]; };
  const auto tie = [&](const ColumnSet& columns) {
    Owners::Set read = owners.of(columns);
    read.erase(Owners::outside);
    for (const int table : read)
      std::ranges::replace(group, group_of(table), group_of(*read.begin()));
  };
  const auto tie_by = [&](const ExprPtr& conditions) {
    for (const ExprPtr& condition : conjuncts(conditions)) {
      if (matches_in(condition).empty() || !bounds_in(condition).empty())
        tie(free_columns(condition));
    }
  };
  tie_by(query.where);
  rewrite(query.from, [&](const RelationPtr& part) {
    tie_by(part->on);
    if (part->natural || !part->using_names.empty()) wanted.clear();
    return part;
  });
  if (std::ranges::all_of(wanted,
                          [&](int t) { return group_of(t) == group_of(*wanted.begin()); })) {
    return;
  }
  context.diagnostics.warning("unbounded-match"_code, match->range,
                              "this XMATCH has no upper limit, so every row meets every other",
                              "add a condition such as XMATCH(a, b) < 5");
}

}  // namespace

QueryPtr add_searches(Program& program, const QueryPtr& query, Context& context) {
  const Exprs matches = matches_of(*query);
  if (matches.empty()) return query;
  for (const ExprPtr& match : matches) warn_if_unbounded(*query, match, context);

  JoinList joins = list_joins(*query);
  const auto in_joins = [&](const RelationPtr& part) { return search_in_join(program, part); };
  for (RelationPtr& unit : joins.units) unit = rewrite(unit, in_joins);
  if (context.options.optimise && joins.loose_columns.empty())
    order_members(program, joins, context);

  const Exprs searches = Searcher(program, tables_of(joins)).searches_for(all_of(joins.conditions));
  joins.conditions.insert(joins.conditions.begin(), searches.begin(), searches.end());
  for (RelationPtr& left_join : joins.left_joins) {
    Relation copy = *left_join;
    copy.right = rewrite(copy.right, in_joins);
    left_join = search_in_join(program, make(std::move(copy)));
  }
  Query searched = *query;
  assemble_joins(joins, searched);
  return make(std::move(searched));
}

}  // namespace adql::match
