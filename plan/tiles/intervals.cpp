// Interval arithmetic, for the few operations that the radius of a match is made of.

#include "plan/tiles/intervals.h"

#include <algorithm>
#include <map>
#include <numbers>

#include "compiler/bound/build.h"

namespace adql::tiles {
namespace {

using bound::ExprPtr;
using bound::Op;

Interval hull(const Interval& a, const Interval& b) {
  return {std::min(a.low, b.low), std::max(a.high, b.high)};
}

Interval product(const Interval& a, const Interval& b) {
  const auto times = [](double x, double y) { return x == 0 || y == 0 ? 0 : x * y; };
  const auto [low, high] = std::minmax(
      {times(a.low, b.low), times(a.low, b.high), times(a.high, b.low), times(a.high, b.high)});
  return {low, high};
}

Interval scaled(const Interval& a, double factor) {
  return product(a, {factor, factor});
}

Interval magnitudes(const Interval& a) {
  return {std::max({a.low, -a.high, 0.0}), std::max(a.high, -a.low)};
}

class IntervalFinder {
 public:
  explicit IntervalFinder(const ColumnIntervals& columns) : columns_(columns) {}

  Interval of(const ExprPtr& expr) {
    if (const auto known = known_.find(expr); known != known_.end()) return known->second;
    Interval found = of_node(expr);
    if (std::isnan(found.low) || std::isnan(found.high)) found = {};
    const bool rounds = expr->op == Op::Cast || expr->op == Op::Divide;
    if (rounds && !is_floating(expr->type)) found = {std::floor(found.low), std::ceil(found.high)};
    return known_[expr] = found;
  }

 private:
  Interval of_node(const ExprPtr& expr) {
    const bound::Exprs& args = expr->args;
    if (bound::is_null_literal(expr)) return {0, 0};
    if (!is_numeric(expr->type)) return {};
    if (const auto number = bound::constant_number(expr)) return {*number, *number};
    switch (expr->op) {
      case Op::Column: {
        const Interval values = columns_(expr->column());
        return values.low <= values.high ? values : Interval{0, 0};
      }
      case Op::Cast: return of(args[0]);
      case Op::Negate: return scaled(of(args[0]), -1);
      case Op::Add: return {of(args[0]).low + of(args[1]).low, of(args[0]).high + of(args[1]).high};
      case Op::Subtract:
        return {of(args[0]).low - of(args[1]).high, of(args[0]).high - of(args[1]).low};
      case Op::Multiply: return product(of(args[0]), of(args[1]));
      case Op::Divide: {
        const Interval divisor = of(args[1]);
        if (divisor.meets({0, 0})) return {};
        return product(of(args[0]), {1 / divisor.high, 1 / divisor.low});
      }
      case Op::Case: return of_choice(args);
      case Op::Function: return args.empty() ? Interval() : of_call(expr->function(), args);
      default: return {};
    }
  }

  Interval of_choice(const bound::Exprs& args) {
    Interval all = args.size() % 2 == 1 ? of(args.back()) : Interval{HUGE_VAL, -HUGE_VAL};
    for (std::size_t i = 0; i + 1 < args.size(); i += 2) {
      Interval value = of(args[i + 1]);
      // An error counts only where it is positive, so a catalogue's -999 widens nothing.
      if (args[i]->op == Op::Greater && bound::equal(args[i]->args[0], args[i + 1]))
        value.low = std::clamp(of(args[i]->args[1]).low, value.low, value.high);
      all = hull(all, value);
    }
    return all;
  }

  Interval of_call(FunctionId function, const bound::Exprs& args) {
    Interval first = of(args[0]);
    if (function.is_one_of({"coalesce", "greatest", "least"})) {
      for (const ExprPtr& arg : args) first = hull(first, of(arg));
      return first;
    }
    if (function == "abs") return magnitudes(first);
    if (function == "radians") return scaled(first, std::numbers::pi / 180);
    if (function == "degrees") return scaled(first, 180 / std::numbers::pi);
    if (function.is_one_of({"sin", "cos"})) return {-1, 1};
    if (function == "sqrt")
      return {std::sqrt(std::max(first.low, 0.0)), std::sqrt(std::max(first.high, 0.0))};
    if (function == "power" && bound::constant_number(args[1]) == 2.0)
      return product(magnitudes(first), magnitudes(first));
    return {};
  }

  const ColumnIntervals& columns_;
  std::map<ExprPtr, Interval> known_;
};

}  // namespace

double upper_bound(const ExprPtr& expr, const ColumnIntervals& columns) {
  // Statistics give a REAL in the fewest digits, which as a double may be a little too small.
  const double slack = expr->has_column ? 1.00001 : 1;
  return std::max(IntervalFinder(columns).of(expr).high, 0.0) * slack;
}

}  // namespace adql::tiles
