// The part of match.h that finds a match's limit, and what the limit means on the sky.

#include <algorithm>
#include <cmath>

#include "compiler/bound/build.h"
#include "compiler/match/chi_square.h"
#include "compiler/match/formulas.h"
#include "compiler/match/match.h"

namespace adql::match {
namespace {

using namespace bound;

/// Keeps rounding from narrowing a limit that is derived from another.
constexpr double limit_slack = 1.000001;

/// The bounds on a match that `low < high`, or `low <= high`, implies.
std::vector<Bound> bounds_of_order(const ExprPtr& low, const ExprPtr& high, bool inclusive) {
  if (is_match(low)) return {{low, high, inclusive, true}};
  if (column_name_of(low) == "chi2" && is_match(low->args[0])) {
    return {{low->args[0], (root(magnitude(Scalar(high))) * limit_slack).expr(), true}};
  }
  if (column_name_of(high) != "p_value" || !is_match(high->args[0])) return {};
  const Members members = members_of(high->args[0]);
  const Scalar chance(low);
  const bool counted = std::ranges::none_of(members, [](const Member& m) { return !!m.sums; });
  if (!counted || !chance.is_constant() || chance.value() <= 0 || chance.value() >= 1) return {};
  const double limit = limit_losing(static_cast<int>(members.size()), chance.value() * 0.999);
  return {{high->args[0], number(limit), true}};
}

std::vector<Bound> bounds_of_comparison(Op op, const Exprs& args) {
  const bool inclusive = op == Op::LessEqual || op == Op::GreaterEqual;
  if (op == Op::Less || op == Op::LessEqual) return bounds_of_order(args[0], args[1], inclusive);
  return bounds_of_order(args[1], args[0], inclusive);
}

std::vector<Bound> bounds_of_negation(const ExprPtr& condition) {
  static const std::map<Op, Op> opposites{{Op::Less, Op::GreaterEqual},
                                          {Op::LessEqual, Op::Greater},
                                          {Op::Greater, Op::LessEqual},
                                          {Op::GreaterEqual, Op::Less}};
  const auto opposite = opposites.find(condition->op);
  if (opposite == opposites.end()) return {};
  return bounds_of_comparison(opposite->second, condition->args);
}

std::vector<Bound> joined(std::vector<Bound> first, const std::vector<Bound>& second) {
  first.insert(first.end(), second.begin(), second.end());
  for (Bound& bound : first) bound.exact = false;
  return first;
}

/// The bounds that hold if either of two sets of them does.
std::vector<Bound> bounds_of_either(const std::vector<Bound>& first,
                                    const std::vector<Bound>& second) {
  std::vector<Bound> common;
  for (const Bound& a : first) {
    const auto b =
        std::ranges::find_if(second, [&](const Bound& b) { return equal(a.match, b.match); });
    if (b == second.end()) continue;
    const Scalar one(a.limit);
    const Scalar other(b->limit);
    const ExprPtr wider = one.is_constant() && other.is_constant()
                              ? number(std::max(one.value(), other.value()))
                              : function("greatest", Type::Double, {one.expr(), other.expr()});
    common.push_back({a.match, wider, true});
  }
  return common;
}

std::vector<Bound> all_bounds_in(const ExprPtr& condition) {
  const Exprs& args = condition->args;
  std::vector<Bound> found;
  switch (condition->op) {
    case Op::Less:
    case Op::LessEqual:
    case Op::Greater:
    case Op::GreaterEqual: return bounds_of_comparison(condition->op, args);
    case Op::Not: return bounds_of_negation(args[0]);
    case Op::Equal:
      return joined(bounds_of_order(args[0], args[1], true),
                    bounds_of_order(args[1], args[0], true));
    case Op::Between:
      return joined(bounds_of_order(args[0], args[2], true),
                    bounds_of_order(args[1], args[0], true));
    case Op::And:
      for (const ExprPtr& operand : args) found = joined(std::move(found), all_bounds_in(operand));
      return found;
    case Op::Or:
      found = all_bounds_in(args[0]);
      for (std::size_t i = 1; i < args.size() && !found.empty(); ++i) {
        found = bounds_of_either(found, all_bounds_in(args[i]));
      }
      return found;
    default: return found;
  }
}

}  // namespace

std::vector<Bound> bounds_in(const ExprPtr& condition) {
  if (!condition) return {};
  std::vector<Bound> bounds = all_bounds_in(condition);
  // A limit cannot give a search its radius if it is random or uses the match's own value.
  std::erase_if(bounds, [](const Bound& bound) {
    const auto same = [&](const ExprPtr& other) { return equal(other, bound.match); };
    return bound.limit->is_random || std::ranges::any_of(matches_in(bound.limit), same);
  });
  return bounds;
}

ExprPtr greatest_separation(const Member& a, const Member& b, const ExprPtr& limit) {
  const Scalar sigmas(limit);
  const Scalar one = widest_sigma(a);
  const Scalar other = widest_sigma(b);
  // A sum lets a search take each row's share of the radius from that row alone.
  if (!one.is_constant() && !other.is_constant()) {
    return (arc_spanning(sigmas, one) + arc_spanning(sigmas, other)).expr();
  }
  return arc_spanning(sigmas, root(square(one) + square(other))).expr();
}

}  // namespace adql::match
