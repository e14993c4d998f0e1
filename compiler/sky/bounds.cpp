#include "compiler/sky/bounds.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>

#include "compiler/geometry/sphere.h"

namespace adql::sky {
namespace {

using Bounds = std::vector<DistanceBound>;

/// Shared operands make a longer walk exponential, and nobody writes a bound this way.
constexpr int deepest_phrase = 12;

DistanceBound bound_of(const ExprPtr& call, const ExprPtr& radius) {
  const Exprs& args = call->args;
  return {{args[0], args[1]}, {args[2], args[3]}, cast(radius, Type::Double)};
}

/// `divisor` where it is positive, and huge where it may not be. A sum stays a sum, because its
/// terms may come from different tables.
Scalar positive_or_huge(const ExprPtr& divisor, int depth = 0) {
  Scalar value(divisor);
  if (is_never_negative(divisor)) return value;
  if (divisor->op == Op::Add && depth < deepest_phrase) {
    return positive_or_huge(divisor->args[0], depth + 1) +
           positive_or_huge(divisor->args[1], depth + 1);
  }
  return pick(value < 0, 1e30, value);
}

/// Solves `expr <= limit`, or `expr >= limit`, for each separation inside `expr`.
class Solver {
 public:
  explicit Solver(Bounds& found) : found_(found) {}

  void solve(const ExprPtr& expr, const Scalar& limit, bool upper, int depth = 0) {
    if (depth > deepest_phrase || !has_sky_call(expr)) return;
    const auto next = [&](const ExprPtr& operand, const Scalar& its_limit, bool its_upper) {
      solve(operand, its_limit, its_upper, depth + 1);
    };
    const Exprs& args = expr->args;
    switch (expr->op) {
      case Op::Negate: return next(args[0], -limit, !upper);
      case Op::Subtract:
        next(args[0], limit + Scalar(args[1]), upper);
        return next(args[1], Scalar(args[0]) - limit, !upper);
      case Op::Add:
        for (const std::size_t at : {0U, 1U}) {
          // Leaving out a term that only adds keeps the radius free of its columns.
          const ExprPtr& other = args[1 - at];
          const bool left_out = upper && other->has_column && is_never_negative(other);
          next(args[at], left_out ? limit : limit - Scalar(other), upper);
        }
        return;
      case Op::Multiply:
        if (upper && equal(args[0], args[1])) return next(args[0], root(magnitude(limit)), true);
        for (const std::size_t at : {0U, 1U}) {
          const Scalar factor(args[1 - at]);
          if (factor.is_constant() && !factor.is(0)) {
            next(args[at], limit / factor, upper == (factor.value() > 0));
          } else if (upper && !factor.is(0)) {
            next(args[at], pick(factor > 0, limit / factor, 1e30), true);
          }
        }
        return;
      case Op::Divide: return solve_quotient(expr, limit, upper, depth);
      default: break;
    }
    if (!upper) return;
    if (is_call(expr, "separation")) return found_.push_back(bound_of(expr, limit.expr()));
    if (const std::optional<Scalar> inner = undo_function(expr, limit)) next(args[0], *inner, true);
  }

 private:
  void solve_quotient(const ExprPtr& quotient, const Scalar& limit, bool upper, int depth) {
    const Scalar divisor(quotient->args[1]);
    const auto next = [&](const Scalar& its_limit, bool its_upper) {
      solve(quotient->args[0], its_limit, its_upper, depth + 1);
    };
    if (is_integer(quotient->type)) return;
    if (divisor.is_constant()) return next(limit * divisor, upper == (divisor.value() > 0));
    if (!upper) return;
    if (limit.is_constant() && limit.value() > 1e-20)
      return next(limit * positive_or_huge(quotient->args[1]), true);
    next(is_never_negative(quotient->args[1]) ? limit * divisor
                                              : pick(divisor > 0, limit * divisor, 1e30),
         true);
  }

  /// The most that a rising function's first operand can be, if the function is at most `limit`.
  static std::optional<Scalar> undo_function(const ExprPtr& call, const Scalar& limit) {
    if (call->op == Op::Cast && is_numeric(call->args[0]->type) && is_numeric(call->type)) {
      return is_integer(call->type)     ? limit + 1
             : call->type == Type::Real ? limit + magnitude(limit) * 1e-6
                                        : limit;
    }
    if (call->op != Op::Function) return std::nullopt;
    const FunctionId name = call->function();
    const double second =
        call->args.size() == 2 ? constant_number(call->args[1]).value_or(NAN) : NAN;
    if (name == "abs" || name == "ceiling") return limit;
    if (name == "floor") return limit + 1;
    if (name == "radians") return limit * (180 / std::numbers::pi);
    if (name == "degrees") return limit * (std::numbers::pi / 180);
    if (name == "sqrt") return square(limit);
    if (name == "power" && second == 2) return root(magnitude(limit));
    if ((name == "round" || name == "truncate") && std::abs(second) < 30)
      return limit + std::pow(10, -second);
    if ((name == "ln" || name == "log10") && limit.is_constant() && limit.value() < 30) {
      return std::pow(name == "ln" ? std::numbers::e : 10, limit.value());
    }
    return std::nullopt;
  }

  Bounds& found_;
};

Bounds implied_by(const ExprPtr& condition, bool holds);

bool same_place(const Place& a, const Place& b) {
  return equal(a.lon, b.lon) && equal(a.lat, b.lat);
}

bool same_places(const DistanceBound& a, const DistanceBound& b) {
  return (same_place(a.first, b.first) && same_place(a.second, b.second)) ||
         (same_place(a.first, b.second) && same_place(a.second, b.first));
}

ExprPtr wider(const ExprPtr& a, const ExprPtr& b) {
  if (Scalar(a).is_constant() && Scalar(b).is_constant())
    return geometry::greatest({Scalar(a), Scalar(b)}).expr();
  return function("greatest", Type::Double, {a, b});
}

/// The places that every branch bounds, with the widest of their radii.
Bounds common_to(const Exprs& branches, bool holds) {
  Bounds common = implied_by(branches[0], holds);
  for (std::size_t i = 1; i < branches.size() && !common.empty(); ++i) {
    const Bounds branch = implied_by(branches[i], holds);
    Bounds kept;
    for (const DistanceBound& bound : common) {
      const auto twin = std::ranges::find_if(
          branch, [&](const DistanceBound& b) { return same_places(bound, b); });
      if (twin != branch.end())
        kept.push_back({bound.first, bound.second, wider(bound.radius, twin->radius)});
    }
    common = std::move(kept);
  }
  return common;
}

bool compares(Op op, double a, double b) {
  switch (op) {
    case Op::Equal: return a == b;
    case Op::NotEqual: return a != b;
    case Op::Less: return a < b;
    case Op::LessEqual: return a <= b;
    case Op::Greater: return a > b;
    default: return a >= b;
  }
}

/// A condition that was turned into a number, and is now compared with a constant.
std::optional<Bounds> implied_by_flag(const ExprPtr& comparison, bool holds) {
  const bool flag_first = constant_number(comparison->args[1]).has_value();
  const std::optional<double> constant = constant_number(comparison->args[flag_first ? 1 : 0]);
  const ExprPtr flag = without_casts(comparison->args[flag_first ? 0 : 1]);
  if (!constant) return std::nullopt;
  const auto passes = [&](double value) {
    return holds == (flag_first ? compares(comparison->op, value, *constant)
                                : compares(comparison->op, *constant, value));
  };
  if (flag->type == Type::Condition)
    return passes(0) == passes(1) ? Bounds{} : implied_by(flag, passes(1));
  if (flag->op != Op::Case || flag->args.size() > 3 || flag != comparison->args[flag_first ? 0 : 1])
    return std::nullopt;
  const bool else_fails =
      flag->args.size() == 2 ||
      (constant_number(flag->args[2]) && !passes(constant_number(flag->args[2]).value_or(0)));
  return else_fails ? implied_by(flag->args[0], true) : Bounds{};
}

void add_implied_by_order(const ExprPtr& lesser, const ExprPtr& greater, Bounds& found) {
  const auto is_number = [](const ExprPtr& expr) {
    return is_numeric(expr->type) || expr->type == Type::Unknown;
  };
  if (!is_number(lesser) || !is_number(greater)) return;
  Solver(found).solve(lesser, Scalar(greater), true);
  Solver(found).solve(greater, Scalar(lesser), false);
  if (!is_call(greater, "least")) return;
  for (const ExprPtr& cap : greater->args) {
    if (constant_number(cap)) Solver(found).solve(lesser, Scalar(cap), true);
  }
}

Bounds implied_by_comparison(const ExprPtr& comparison, bool holds) {
  if (std::optional<Bounds> flagged = implied_by_flag(comparison, holds))
    return std::move(*flagged);
  Bounds found;
  const Exprs& args = comparison->args;
  if (compares(comparison->op, 1, 0) != holds) add_implied_by_order(args[0], args[1], found);
  if (compares(comparison->op, 0, 1) != holds) add_implied_by_order(args[1], args[0], found);
  return found;
}

/// The bounds that hold where `condition` is true or, if `holds` is not set, where it is false.
Bounds implied_by(const ExprPtr& condition, bool holds) {
  Bounds found;
  const Exprs& args = condition->args;
  if (condition->op == Op::Not) return implied_by(args[0], !holds);
  if (condition->op == (holds ? Op::Or : Op::And)) return common_to(args, holds);
  if (condition->op == Op::Or || condition->op == Op::And) {
    for (const ExprPtr& operand : args) {
      std::ranges::move(implied_by(operand, holds), std::back_inserter(found));
    }
  } else if (condition->op >= Op::Equal && condition->op <= Op::GreaterEqual) {
    return implied_by_comparison(condition, holds);
  } else if (holds && condition->op == Op::Between) {
    add_implied_by_order(args[1], args[0], found);
    add_implied_by_order(args[0], args[2], found);
  } else if (holds && is_call(condition, "near")) {
    found.push_back(bound_of(condition, args[4]));
  }
  return found;
}

/// A per-row radius is taken to be better than a constant one of over an arcminute.
double expected_radius(const DistanceBound& bound) {
  const Scalar radius(bound.radius);
  return radius.is_constant() ? radius.value() : 1.0 / 60;
}

bool is_strict_node(const ExprPtr& expr) {
  if (expr->op >= Op::Add && expr->op <= Op::Negate) return true;
  if (expr->op == Op::Cast) return expr->args[0]->type != Type::Condition;
  return expr->op == Op::Function && is_strict(*expr);
}

}  // namespace

ColumnSet Place::columns() const {
  ColumnSet found = free_columns(lon);
  found.merge(free_columns(lat));
  return found;
}

ColumnSet DistanceBound::columns() const {
  return free_columns(as_hint());
}

ExprPtr DistanceBound::as_hint() const {
  return function("near", Type::Condition, {first.lon, first.lat, second.lon, second.lat, radius});
}

std::vector<DistanceBound> bounds_in(const Exprs& conditions) {
  Bounds found;
  for (const ExprPtr& condition : conditions) {
    if (has_sky_call(condition))
      std::ranges::move(implied_by(condition, true), std::back_inserter(found));
  }
  std::erase_if(found, [](const DistanceBound& bound) {
    const ExprPtr hint = bound.as_hint();
    return hint->is_random || hint->has_aggregate;
  });
  std::ranges::stable_sort(found, {}, expected_radius);
  return found;
}

std::optional<DistanceBound> oriented(const DistanceBound& bound, const ColumnSet& found) {
  for (const DistanceBound& turned : {bound, bound.swapped()}) {
    const ColumnSet first = turned.first.columns();
    const ColumnSet second = turned.second.columns();
    if (!first.empty() && !second.empty() && !overlap(first, found) && is_within(second, found))
      return turned;
  }
  return std::nullopt;
}

bool is_sky_call(const ExprPtr& expr) {
  return is_call(expr, "separation") || is_call(expr, "near");
}

bool has_sky_call(const ExprPtr& expr) {
  return expr && (expr->contents & holds::separations) != 0;
}

bool measures_distances(const QueryPtr& query) {
  return query && (query->contents & holds::separations) != 0;
}

Scalar padded(const Scalar& radius) {
  constexpr double slack = 1e-9;  // 4 microarcseconds
  return (radius.is_constant() ? std::clamp(radius.value(), 0.0, 180.0) : radius) + slack;
}

Scalar whole_part(const Scalar& x) {
  return x.is_constant() ? std::floor(x.value()) : Scalar::per_row(maths("floor", {x.expr()}));
}

ExprPtr between(const ExprPtr& value, const Scalar& low, const Scalar& high) {
  return operation(Op::Between, Type::Condition, {value, low.expr(), high.expr()});
}

Truth is_on_the_sky(const Place& place) {
  return geometry::is_on_sky(Scalar(place.lon), Scalar(place.lat));
}

ExprPtr hidden_from_planner(const ExprPtr& condition) {
  return negation(is_null(choose(condition, integer(1))));
}

ExprPtr without_casts(ExprPtr expr) {
  // Only those that keep the value.
  while (expr->op == Op::Cast &&
         (expr->type == Type::Double
              ? expr->args[0]->type != Type::Text
              : is_integer(expr->type) &&
                    (is_integer(expr->args[0]->type) || expr->args[0]->type == Type::Condition))) {
    expr = ExprPtr(expr->args[0]);
  }
  return expr;
}

ColumnSet strict_columns(const ExprPtr& expr) {
  ColumnSet found;
  visit(expr, [&](const ExprPtr& node) {
    if (node->op == Op::Column) found.insert(node->column());
    return is_strict_node(node);
  });
  return found;
}

bool overlap(const ColumnSet& a, const ColumnSet& b) {
  return std::ranges::any_of(a, [&](ColumnId id) { return b.contains(id); });
}

}  // namespace adql::sky
