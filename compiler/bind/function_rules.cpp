// The rules for functions of numbers and text.

#include <fmt/core.h>

#include <algorithm>
#include <numbers>
#include <utility>

#include "base/text.h"
#include "compiler/bind/declared_units.h"
#include "compiler/bind/functions.h"
#include "compiler/bind/types.h"
#include "compiler/bound/build.h"
#include "compiler/bound/fold_constants.h"
#include "schema/units.h"

namespace adql::binding {
namespace {

ExprPtr finish_call(Call call, Type type) {
  return bound::function(call.function, type, std::move(call.args));
}

/// These functions give 0 for NULL, by their definitions.
ExprPtr one_or_zero(ExprPtr condition) {
  return bound::choose(std::move(condition), bound::integer(1), bound::integer(0));
}

}  // namespace

ExprPtr of_one_type(Binder& binder, Call call) {
  // NULLIF is a comparison, and gives its first operand as it is.
  const auto compares_apart = [](const ExprPtr& arg) {
    return arg->type == Type::Real || may_be_huge(arg->type);
  };
  if (call.function == "nullif" && std::ranges::any_of(call.args, compares_apart) &&
      is_numeric(call.args[0]->type)) {
    const ExprPtr& value = call.args[0];
    return bound::choose(comparison(binder, Op::Equal, call.args), bound::null(value->type), value);
  }
  const Type type = unify(binder, call.args);
  if (call.function != "coalesce" && (call.function != "nullif" || !is_geometry(type)))
    std::for_each(call.args.begin(), call.args.end(), check_ordered);
  if (call.args.size() == 1 || type == Type::Null) return call.args.front();
  return finish_call(std::move(call), type);
}

ExprPtr concatenation(Binder& /*binder*/, Call call) {
  for (ExprPtr& arg : call.args) {
    if (arg->type == Type::Opaque) throw_wrong_type(arg, "text");
    arg = bound::cast(arg, Type::Text);
  }
  return call.args.size() == 1 ? call.args.front() : finish_call(std::move(call), Type::Text);
}

ExprPtr index_of(Binder& binder, Call call) {
  std::swap(call.args[0], call.args[1]);
  return by_signature(binder, {"position", std::move(call.args), call.node});
}

ExprPtr rounding(Binder& binder, Call call) {
  constexpr double most_digits = 22;  // The greatest power of ten that a double holds exactly.
  call.args[0] = as_double(binder, call.args[0]);
  if (call.args.size() == 1) call.args.push_back(bound::integer(0));
  const ExprPtr digits = fold(call.args[1]);
  if (digits->type == Type::Null) return bound::null(Type::Double);
  const auto value = bound::constant_number(digits);
  if (!value || !is_integer(digits->type) || std::abs(*value) > most_digits) {
    throw Error("needs-constant"_code, call.args[1]->range,
                fmt::format("the digits of {} must be a constant integer from -{} to {}",
                            to_upper(call.function.name()), most_digits, most_digits));
  }
  call.args[1] = digits;
  return finish_call(std::move(call), Type::Double);
}

ExprPtr pi(Binder& /*binder*/, Call /*call*/) {  // NOLINT(performance-*): a rule's type
  return bound::number(std::numbers::pi);
}

ExprPtr random_draw(Binder& binder, Call call) {  // NOLINT(performance-*): a rule's type
  // ADQL gives the seed no meaning, so it is checked and dropped.
  for (const ExprPtr& seed : call.args) as_double(binder, seed);
  return draw(binder, "random", Type::Double, {});
}

ExprPtr in_unit(Binder& binder, Call call) {
  const bool is_null = call.args[0]->type == Type::Null;
  call.args[0] = as_double(binder, call.args[0]);
  const ExprPtr& value = call.args[0];
  const ExprPtr& unit = call.args[1];
  if (!is_text_literal(unit)) {
    throw Error("needs-constant"_code, unit->range, "the unit must be a literal, such as 'arcsec'");
  }
  const auto& to = std::get<std::string>(unit->value());
  if (!is_known_unit(to)) {
    throw Error("bad-unit"_code, unit->range, fmt::format("'{}' is not a known unit", to),
                "write it as a VOUnit, such as 'mas/yr'");
  }
  const std::string from = is_null ? to : unit_of(binder, value);
  if (from.empty()) {
    binder.doubt("bad-unit"_code, value->range, "this value has no unit to convert from",
                 "IN_UNIT needs columns whose units a schema gives");
    return value;
  }
  const auto factor = conversion_factor(from, to);
  if (!factor) {
    throw Error("bad-unit"_code, call.node.range,
                fmt::format("'{}' cannot be converted to '{}'", from, to));
  }
  const ExprPtr scaled =
      *factor == 1 ? value : arithmetic(binder, Op::Multiply, {value, bound::number(*factor)});
  return with_stated_unit(binder, scaled, to, call.node.range);
}

ExprPtr no_case_match(Binder& binder, Call call) {
  for (ExprPtr& arg : call.args) arg = as_text(binder, arg);
  return one_or_zero(bound::operation(Op::ILike, Type::Condition, std::move(call.args)));
}

ExprPtr interval_overlaps(Binder& binder, Call call) {
  for (ExprPtr& arg : call.args) arg = as_number(binder, arg);
  const Exprs& ends = call.args;
  return one_or_zero(bound::all_of({comparison(binder, Op::GreaterEqual, {ends[1], ends[2]}),
                                    comparison(binder, Op::GreaterEqual, {ends[3], ends[0]})}));
}

}  // namespace adql::binding
