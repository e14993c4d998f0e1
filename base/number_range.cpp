#include "base/number_range.h"

#include <cmath>

namespace adql {

void NumberRange::add(const Value& cell) {
  const auto* integer = std::get_if<std::int64_t>(&cell);
  const auto* huge = std::get_if<std::uint64_t>(&cell);
  if (integer == nullptr && huge == nullptr) {
    has_double_ |= !is_null(cell);
    return;
  }
  const auto exact = integer ? static_cast<long double>(*integer) : static_cast<long double>(*huge);
  has_negative_ |= exact < 0;
  has_huge_ |= huge != nullptr;
  has_long_ |= std::abs(exact) > 0x1p53L;
  fits_doubles_ &= static_cast<double>(exact) == exact;
}

Type NumberRange::plainest(Type declared) const {
  if (!may_be_huge(declared)) return declared;
  if (declared == Type::Decimal && (has_double_ ? fits_doubles_ : !has_long_)) return Type::Double;
  if (has_double_ || (has_huge_ && has_negative_)) return Type::Decimal;
  return has_huge_ ? Type::HugeInt : Type::BigInt;
}

Value as_plainest(const Value& cell, Type type) {
  const std::optional<double> number = type == Type::Double ? nearest_double(cell) : std::nullopt;
  return number ? Value(*number) : cell;
}

}  // namespace adql
