// The projection is that of Gorski and others (2005).

#include "compiler/geometry/healpix_index.h"

#include <fmt/core.h>

#include <cmath>

#include "compiler/bound/build.h"
#include "compiler/geometry/sphere.h"

namespace adql::geometry {
namespace {

using bound::ExprPtr;
using bound::integer;

constexpr int deepest_order = 29;

Scalar whole_part(const Scalar& x) {
  return Scalar(bound::maths("floor", {x.expr()}));
}

ExprPtr floor_as_integer(const Scalar& x) {
  return bound::make(bound::Expr{.op = bound::Op::Cast,
                                 .type = Type::BigInt,
                                 .args = {whole_part(x).expr()},
                                 .in_domain = true});
}

ExprPtr on_integers(FunctionId name, const ExprPtr& a, const ExprPtr& b) {
  return bound::unguarded(name, Type::BigInt, {a, b});
}

ExprPtr low_bits(const ExprPtr& x, int count) {
  return on_integers("bit_and", x, integer((std::int64_t{1} << count) - 1));
}

/// Moves bit i of `x` to place 2i. The usual shifts and masks would name `x` 32 times; this names
/// it once for every six bits. The product is six copies of those bits, of which the mask keeps bit
/// i at place 11i, and 2^11 is 4 modulo 2044.
ExprPtr spread_bits(const ExprPtr& x, int count) {
  constexpr std::int64_t copies = 0x4010040100401;
  constexpr std::int64_t diagonal = 0x80100200400801;
  ExprPtr spread;
  for (int low = 0; low < count; low += 6) {
    const ExprPtr six = low_bits(low == 0 ? x : x / integer(std::int64_t{1} << low), 6);
    const ExprPtr kept = on_integers("bit_and", six * integer(copies), integer(diagonal));
    const ExprPtr part = on_integers("mod", kept, integer(2044));
    spread = low == 0 ? part : spread + part * integer(std::int64_t{1} << (2 * low));
  }
  return spread;
}

ExprPtr nested_index(int order, const Scalar& lon, const Scalar& lat) {
  const double side = std::ldexp(1, order);
  const Scalar quarters = lon / 90;
  const Truth in_belt = magnitude(lat) < 41.8103148957;  // A hair under asin(2/3).
  const Truth north = lat > 0;

  // In the equatorial belt, the edges of cells are straight lines in longitude and sin(lat).
  const Scalar rising = quarters + 0.5 - 0.75 * sine(radians(lat));
  const Scalar falling = quarters + 0.5 + 0.75 * sine(radians(lat));
  const Scalar column = pick(in_belt, least({rising, falling}), quarters);
  const Scalar row = pick(in_belt, 1 + whole_part(rising) - whole_part(falling), pick(north, 0, 2));
  ExprPtr face = low_bits(floor_as_integer(column), 2) + floor_as_integer(4 * row);
  if (order == 0) return face;

  // In a polar cap, each quarter shrinks towards the pole.
  const Scalar width = std::sqrt(6) * side * sine(radians(45 - magnitude(lat) / 2));
  const Scalar share = quarters - whole_part(quarters);
  const Scalar from_west = whole_part(least({share * width, side - 1}));
  const Scalar from_east = whole_part(least({(1 - share) * width, side - 1}));

  const Scalar x = pick(in_belt, falling * side, pick(north, -1 - from_east, from_west));
  const Scalar y =
      pick(in_belt, -1 - whole_part(rising * side), pick(north, -1 - from_west, from_east));
  const auto spread = [&](const Scalar& axis) {
    return spread_bits(low_bits(floor_as_integer(axis), order), order);
  };
  return face * integer(std::int64_t{1} << (2 * order)) + spread(x) + integer(2) * spread(y);
}

}  // namespace

ExprPtr healpix_index(const ExprPtr& call) {
  const ExprPtr& order = call->args[0];
  const Scalar depth(order);
  const Scalar lon(call->args[1]);
  const Scalar lat(call->args[2]);
  const Truth bad_order = depth < 0 || depth > deepest_order;
  if (bad_order.is(true)) {
    throw Error("shape-out-of-range"_code, call->range,
                fmt::format("a HEALPix order must be from 0 to 29, but this is {}", depth.value()));
  }
  const ExprPtr index = depth.is_constant()
                            ? nested_index(static_cast<int>(depth.value()), lon, lat)
                            : bound::function("shift_right", Type::BigInt,
                                              {nested_index(deepest_order, lon, lat),
                                               integer(2) * (integer(deepest_order) - order)});
  return null_where(any_missing({lon.expr(), lat.expr()}) || bad_order || is_off_sky(lon, lat),
                    index);
}

}  // namespace adql::geometry
