// What remains to be done for a block's matches once all of it is bound.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "compiler/bind/matches.h"
#include "compiler/bound/build.h"
#include "compiler/match/chi_square.h"
#include "compiler/match/join_list.h"
#include "compiler/match/match.h"

namespace adql::binding {
namespace {

using bound::Query;
using bound::RelationPtr;
using match::Owners;

/// Makes each RAND() in a member a column of the member's table, drawn once for each of its rows.
class RandomDraws {
 public:
  RandomDraws(Binder& binder, Query& query)
      : binder_(binder), query_(query), tables_(bound::leaves(query.from)), owners_(tables_) {}

  void hoist() {
    for (const ExprPtr& expr : bound::expressions_of(query_)) {
      for (const ExprPtr& match : match::matches_in(expr)) {
        if (match->is_random)
          std::ranges::for_each(match->args, [&](const ExprPtr& m) { collect(m); });
      }
    }
    for (const auto& [table, draws] : draws_)
      add_columns(tables_[static_cast<std::size_t>(table)], draws);
  }

 private:
  void collect(const ExprPtr& member) {
    const Owners::Set read = owners_.of(member);
    if (read.size() != 1 || read.contains(Owners::outside)) return;
    bound::Items& draws = draws_[*read.begin()];
    bound::visit(member, [&](const ExprPtr& node) {
      const auto same = [&](const bound::Item& draw) { return bound::equal(draw.expr, node); };
      if (node->op == Op::Random && std::ranges::none_of(draws, same)) {
        draws.push_back({node, fmt::format("draw_{}", draws.size() + 1)});
      }
      return node->is_random;
    });
  }

  void add_columns(const RelationPtr& table, const bound::Items& draws) {
    if (draws.empty()) return;
    const auto is_wildcard = [&](ColumnId id) { return binder_.program.info(id).wildcard; };
    if (std::ranges::any_of(table->columns, is_wildcard) ||
        !match::list_joins(query_).loose_columns.empty()) {
      binder_.doubt("needs-schema"_code, draws.front().expr->range,
                    "a random offset needs to know which columns are its table's",
                    "give --schema, or name each column with its table");
      return;
    }
    const RelationPtr drawn =
        bound::enclose(binder_.program, table, table->columns, draws, nullptr, true);
    query_.from = bound::rewrite(
        query_.from, [&](const RelationPtr& part) { return part == table ? drawn : part; });
    query_ = *bound::rewrite_block(bound::make(query_), [&](const ExprPtr& node) {
      for (std::size_t i = 0; i < draws.size(); ++i) {
        if (bound::equal(node, draws[i].expr)) {
          return bound::column(binder_.program, drawn->columns[table->columns.size() + i]);
        }
      }
      return node;
    });
  }

  Binder& binder_;
  Query& query_;
  bound::Relations tables_;
  Owners owners_;
  pool::map<int, bound::Items> draws_;
};

ExprPtr find_dropouts(const ExprPtr& expr) {
  ExprPtr found;
  bound::visit(expr, [&](const ExprPtr& node) {
    if (bound::is_call(node, "with_dropouts")) found = node;
    return !found;
  });
  return found;
}

/// Moves each drop-out, and the conditions on it, from FROM into a NOT EXISTS.
class Dropouts {
 public:
  Dropouts(Binder& binder, Query& query)
      : binder_(binder), query_(query), joins_(match::list_joins(query)) {}

  void rewrite() {
    Exprs bounds;
    std::erase_if(joins_.conditions, [&](const ExprPtr& condition) {
      if (!match_operand(condition)) return false;
      bounds.push_back(condition);
      return true;
    });
    for (const Source* source : binder_.scope->dropouts) take_table(*source);
    take_conditions();
    for (const ExprPtr& bound : bounds) add_tests(bound);
    match::assemble_joins(joins_, query_);
    check_rest();
  }

 private:
  /// Which operand is the XMATCH, if `condition` is an upper bound on one that has drop-outs.
  static std::optional<std::size_t> match_operand(const ExprPtr& condition) {
    const bool below = condition->op == Op::Less || condition->op == Op::LessEqual;
    if (!below && condition->op != Op::Greater && condition->op != Op::GreaterEqual)
      return std::nullopt;
    const std::size_t side = below ? 0 : 1;
    return bound::is_call(condition->args[side], "with_dropouts") ? std::optional(side)
                                                                  : std::nullopt;
  }

  void take_table(const Source& source) {
    const auto unit = std::ranges::find_if(joins_.units, [&](const RelationPtr& candidate) {
      return !candidate->left && !candidate->columns.empty() &&
             candidate->columns.front() == source.relation->columns.front();
    });
    if (unit == joins_.units.end()) {
      throw Error("bad-dropout"_code, source.range,
                  fmt::format("the drop-out {} cannot be in an outer, NATURAL or BEST BY join",
                              source.name),
                  "list it in FROM after a comma");
    }
    tables_.push_back(*unit);
    joins_.units.erase(unit);
  }

  void take_conditions() {
    const Owners owners(tables_);
    conditions_.resize(tables_.size());
    std::erase_if(joins_.conditions, [&](const ExprPtr& condition) {
      const std::optional<std::size_t> table = only_dropout_in(owners, condition);
      if (table) conditions_[*table].push_back(condition);
      return table.has_value();
    });
  }

  static std::optional<std::size_t> only_dropout_in(const Owners& owners, const ExprPtr& expr) {
    if (const ExprPtr misplaced = find_dropouts(expr)) throw_misplaced(misplaced);
    Owners::Set read = owners.of(expr);
    read.erase(Owners::outside);
    if (read.size() > 1) {
      throw Error("bad-dropout"_code, expr->range,
                  "this ties two drop-outs together, but each is judged alone");
    }
    return read.empty() ? std::nullopt : std::optional(static_cast<std::size_t>(*read.begin()));
  }

  void add_tests(const ExprPtr& bound) {
    const std::size_t side = match_operand(bound).value_or(0);
    const auto bounded = [&](const ExprPtr& match) {
      Exprs operands = bound->args;
      operands[side] = match;
      return bound::with_args(bound, std::move(operands));
    };
    const Exprs& parts = bound->args[side]->args;
    // One row alone needs no test, and has no partner if it can match nothing. An earlier match
    // that is resumed must still be within the limit, if it has a value.
    const match::Members positive = match::members_of(parts.front());
    if (positive.size() > 1) {
      joins_.conditions.push_back(bounded(parts.front()));
    } else if (positive.front().sums) {
      joins_.conditions.push_back(
          bound::any_of({bounded(parts.front()), bound::is_null(parts.front())}));
    }
    for (std::size_t i = 1; i < parts.size(); ++i) {
      const std::size_t table = only_dropout_in(Owners(tables_), parts[i]).value_or(0);
      const ExprPtr veto = bound::all_of({bounded(parts[i]), bound::all_of(conditions_[table])});
      bound::Substitution renamed;
      const RelationPtr from = used_.insert(table).second
                                   ? tables_[table]
                                   : bound::fresh_copy(binder_.program, tables_[table], renamed);
      const Query rivals{.items = {{bound::integer(1), "one"}},
                         .from = from,
                         .where = bound::substitute(veto, renamed)};
      joins_.conditions.push_back(bound::negation(bound::exists(bound::make(rivals))));
    }
  }

  void check_rest() const {
    const Owners owners(tables_);
    for (const ExprPtr& whole : bound::expressions_of(query_)) {
      if (const ExprPtr misplaced = find_dropouts(whole)) throw_misplaced(misplaced);
      for (const ExprPtr& expr : bound::conjuncts(whole)) {
        const Owners::Set read = owners.of(expr);
        if (read.empty() || *read.rbegin() == Owners::outside) continue;
        throw Error("bad-dropout"_code, expr->range,
                    fmt::format("{} is a drop-out, so the result has no row of it to read",
                                tables_[static_cast<std::size_t>(*read.rbegin())]->alias),
                    "use its columns only in conditions, which choose the rows that can veto");
      }
    }
  }

  [[noreturn]] static void throw_misplaced(const ExprPtr& xmatch) {
    throw Error("bad-dropout"_code, xmatch->range,
                "an XMATCH with a drop-out can only be an upper bound, joined by AND",
                "write WHERE XMATCH(a, !b) < 3; for the value, leave the drop-out out");
  }

  Binder& binder_;
  Query& query_;
  match::JoinList joins_;
  bound::Relations tables_;
  std::vector<Exprs> conditions_;  ///< By table.
  pool::set<std::size_t> used_;
};

void warn_if_tight(Binder& binder, const match::Bound& bound, int members) {
  const geometry::Scalar limit(bound.limit);
  if (!bound.exact || !limit.is_constant() || members < 2) return;
  const double share = match::share_kept(members, limit.value());
  if (share >= 0.9 - 1e-9) return;
  binder.diagnostics.warning(
      "tight-match-limit"_code, bound.match->range,
      fmt::format("a limit of {:g} keeps only {:.0f}% of true matches of {} members", limit.value(),
                  std::min(share * 100, 89.0), members),
      fmt::format("XMATCH_LIMIT({}, 0.997) is {:.2f}, and keeps 99.7%", members,
                  match::limit_losing(members, 0.003)));
}

void warn_of_tight_limits(Binder& binder, const Query& query) {
  for (const ExprPtr& whole : bound::expressions_of(query)) {
    const bool friends = bound::is_call(whole, "friends");
    for (const ExprPtr& condition : bound::conjuncts(friends ? whole->args[0] : whole)) {
      for (const match::Bound& bound : match::bounds_in(condition)) {
        warn_if_tight(binder, bound, friends ? 2 : static_cast<int>(bound.match->args.size()));
      }
    }
  }
}

}  // namespace

void finish_matches(Binder& binder, Query& query) {
  if (binder.scope->matches.empty() || binder.diagnostics.has_errors()) return;
  if (query.where && query.where->has_aggregate) {
    throw Error("misplaced-aggregate"_code, query.where->range,
                "WHERE cannot use the columns of a group's match", "filter groups with HAVING");
  }
  RandomDraws(binder, query).hoist();
  if (!binder.scope->dropouts.empty()) Dropouts(binder, query).rewrite();
  warn_of_tight_limits(binder, query);
}

}  // namespace adql::binding
