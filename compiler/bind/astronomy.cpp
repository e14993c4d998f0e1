// The rules for functions from the IVOA's catalogue and the Gaia archive that are plain arithmetic.

#include <numbers>
#include <utility>

#include "compiler/bind/declared_units.h"
#include "compiler/bind/functions.h"
#include "compiler/bind/types.h"
#include "compiler/bound/build.h"
#include "compiler/bound/fold_constants.h"
#include "compiler/geometry/healpix_index.h"

namespace adql::binding {
namespace {

using bound::integer;
using geometry::Scalar;

/// Text as a number; NULL if it is none.
Scalar number_in(const ExprPtr& text) {
  return Scalar(bound::cast(text, Type::Double));
}

ExprPtr text_function(FunctionId name, Exprs args) {
  return bound::function(name, Type::Text, std::move(args));
}

/// What is before the first blank, and what is after it. Without one, the first is NULL.
std::pair<Scalar, ExprPtr> split_at_blank(const ExprPtr& text) {
  const ExprPtr blank = bound::function("position", Type::Integer, {bound::text(" "), text});
  return {number_in(text_function("substring", {text, integer(1), blank})),
          text_function("trim", {text_function("substring", {text, blank + integer(1)})})};
}

Scalar from_sixtieths(const Scalar& whole, const Scalar& minutes, const Scalar& seconds) {
  const geometry::Truth fits = minutes >= 0 && minutes < 60 && seconds >= 0 && seconds < 60;
  return Scalar(
      bound::choose(fits.expr(), (magnitude(whole) + minutes / 60 + seconds / 3600).expr()));
}

}  // namespace

ExprPtr healpix_centre(Binder& binder, Call call) {
  const ExprPtr order = fold(as_integer(binder, call.args[0]));
  const geometry::Position centre =
      geometry::healpix_centre(order, fold(as_integer(binder, call.args[1])), call.node.range);
  return bound::function("point", Type::Point, {centre.lon.expr(), centre.lat.expr()});
}

ExprPtr healpix_cell_of_source(Binder& binder, Call call) {
  // An id holds its cell of order 12 above its 35 lowest bits.
  constexpr std::int64_t deepest = 12;
  constexpr std::int64_t other_bits = 35;
  const double order = bound::constant_number(fold(as_integer(binder, call.args[0]))).value_or(-1);
  if (order < 0 || order > deepest) {
    throw Error("needs-constant"_code, call.args[0]->range,
                "GAIA_HEALPIX_INDEX takes a constant order from 0 to 12");
  }
  const std::int64_t bits = other_bits + 2 * (deepest - static_cast<std::int64_t>(order));
  return arithmetic(binder, Op::Divide,
                    {as_integer(binder, call.args[1]), integer(std::int64_t{1} << bits)});
}

ExprPtr sexagesimal(Binder& binder, Call call) {
  const bool is_hours = call.function == "ivo_hms_to_degrees";
  ExprPtr text = text_function("lower", {as_text(binder, call.args[0])});
  for (const char* mark : {":", is_hours ? "h" : "d", "m", "s"})
    text = text_function("replace", {text, bound::text(mark), bound::text(" ")});
  text = text_function("trim", {text});

  const auto [whole, rest] = split_at_blank(text);
  const auto [minutes, seconds] = split_at_blank(rest);
  const Scalar packed = magnitude(number_in(text));
  const auto hundreds = [](const Scalar& x) {
    return Scalar(bound::maths("floor", {(x / 100).expr()}));
  };
  const Scalar high = hundreds(packed);
  const ExprPtr is_packed = bound::negation(bound::is_null(packed.expr()));
  const Scalar size(bound::choose(
      is_packed,
      from_sixtieths(hundreds(high), high - 100 * hundreds(high), packed - 100 * high).expr(),
      from_sixtieths(whole, minutes, number_in(seconds)).expr()));
  const ExprPtr is_negative =
      bound::operation(Op::Like, Type::Condition, {text, bound::text("-%")});
  const double factor = is_hours ? 15 : 1;
  return with_stated_unit(binder,
                          (size * pick(geometry::Truth(is_negative), -factor, factor)).expr(),
                          "deg", call.node.range);
}

ExprPtr normal_draw(Binder& binder, Call call) {
  // The Box-Muller transform. A draw may be 0 or, on some engines, 1.
  const auto uniform = [&] { return Scalar::per_row(draw(binder, "random", Type::Double, {})); };
  const Scalar logarithm(bound::maths("ln", {(uniform() * (1 - 1e-15) + 1e-16).expr()}));
  const Scalar standard = root(-2 * logarithm) * cosine(2 * std::numbers::pi * uniform());
  const ExprPtr offset =
      arithmetic(binder, Op::Multiply, {as_double(binder, call.args[1]), standard.expr()});
  return arithmetic(binder, Op::Add, {as_double(binder, call.args[0]), offset});
}

}  // namespace adql::binding
