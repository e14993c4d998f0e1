// Functions of doubles: NULL out of their domain, and the same rounding on every engine.

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "dialects/rewrites/values.h"

namespace adql::bound {
namespace {

/// From here up, every double is a whole number.
constexpr double all_whole = 4503599627370496.0;

bool is_widened_real(const ExprPtr& value) {
  if (is_call(value, "nan to null")) return is_widened_real(value->args[0]);
  return value->op == Op::Sql && value->function() == "cast" && value->args[0]->type == Type::Real;
}

/// Engines disagree about 2.675 and 0.29, neither of which a double holds. Here a number is at a
/// boundary if it is the double nearest to that boundary, so they give 2.68 and 0.29 as they look.
/// For a REAL it is the nearest REAL, if the boundary has so few digits that it prints as that.
ExprPtr to_places(const Rewriting& rewriting, const ExprPtr& x, int places, bool rounds) {
  const double unit = std::strtod(("1e" + std::to_string(std::abs(places))).c_str(), nullptr);
  const ExprPtr scale = number(unit);
  const auto scaled = [&](const ExprPtr& v) { return places > 0 ? v * scale : v / scale; };
  const auto unscaled = [&](const ExprPtr& v) { return places > 0 ? v / scale : v * scale; };
  const auto one_if = [](ExprPtr test) { return choose(std::move(test), integer(1), integer(0)); };

  const ExprPtr size = maths("abs", {x});
  const ExprPtr half = number(0.5);
  const ExprPtr k = maths("floor", {rounds ? scaled(size) : scaled(size) + half});
  ExprPtr boundary = unscaled(rounds ? k + half : k);
  if (is_widened_real(x)) {
    const ExprPtr real = lower_cast(rewriting, cast(boundary, Type::Real));
    boundary = choose(compare(Op::Less, k, number(rounds ? 1e5 : 1e6)),
                      plain_cast(rewriting.dialect, real, Type::Double), boundary);
  }
  const ExprPtr step = one_if(compare(rounds ? Op::LessEqual : Op::Greater, boundary, size));
  const ExprPtr steps = operation(rounds ? Op::Add : Op::Subtract, Type::Double, {k, step});
  ExprPtr result = maths("sign", {x}) * unscaled(steps);
  const double unchanged = places > 0 ? all_whole / unit : all_whole * unit;
  if (std::isinf(unchanged)) return result;
  return choose(compare(Op::Less, size, number(unchanged)), result, x);
}

ExprPtr lower_rounding(const Rewriting& rewriting, const ExprPtr& call) {
  const ExprPtr& x = call->args[0];
  const double given = call->args.size() > 1 ? constant_number(call->args[1]).value_or(0) : 0;
  const int places = static_cast<int>(std::clamp(given, -308.0, 308.0));
  if (places != 0) return to_places(rewriting, x, places, call->function() == "round");
  return call->function() == "round" ? nearest_whole(x) : function("truncate", Type::Double, {x});
}

/// A square, a cube or the like of an ordinary value, which is no riskier than a product.
bool is_small_power(const ExprPtr& call) {
  const double exponent = is_call(call, "power") ? constant_number(call->args[1]).value_or(-1) : -1;
  const auto is_extreme = [](const ExprPtr& node) {
    const double value = constant_number(node).value_or(0);
    return node->function().is_one_of({"exp", "power"}) ||
           (value != 0 && std::abs(std::ilogb(value)) > 200);
  };
  return exponent >= 0 && exponent <= 4 && exponent == std::floor(exponent) &&
         call->args[0]->size < 64 && find_all({call->args[0]}, is_extreme).empty();
}

}  // namespace

ExprPtr nearest_whole(const ExprPtr& value) {
  // With 0.5 itself, the double just below a half would round up.
  const ExprPtr nudge = maths("sign", {value}) * number(0.49999999999999994);
  return function("truncate", Type::Double, {value + nudge});
}

ExprPtr lower_maths(const Rewriting& rewriting, const ExprPtr& call) {
  const Dialect& dialect = rewriting.dialect;
  if (call->function() == "round" || call->function() == "truncate")
    return lower_rounding(rewriting, call);
  if (call->in_domain || call->type != Type::Double || is_small_power(call)) return call;

  const bool safe = call->function() == "sqrt" && is_never_negative(call->args[0]);
  ExprPtr result = safe || !dialect.spellings(call->function()).or_null
                       ? call
                       : function_or_null(call->function(), call->type, call->args);
  return call->function() == "exp" || call->function() == "power" ? checked_double(dialect, result)
                                                                  : result;
}

}  // namespace adql::bound
