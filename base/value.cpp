#include "adql/base/value.h"

#include <charconv>
#include <utility>

namespace adql {

std::string_view to_string(Type type) {
  switch (type) {
    case Type::Unknown: return "UNKNOWN";
    case Type::Null: return "NULL";
    case Type::Condition: return "CONDITION";
    case Type::Boolean: return "BOOLEAN";
    case Type::SmallInt: return "SMALLINT";
    case Type::Integer: return "INTEGER";
    case Type::BigInt: return "BIGINT";
    case Type::HugeInt: return "HUGEINT";
    case Type::Real: return "REAL";
    case Type::Double: return "DOUBLE PRECISION";
    case Type::Decimal: return "DECIMAL";
    case Type::Number: return "NUMBER";
    case Type::Text: return "VARCHAR";
    case Type::Timestamp: return "TIMESTAMP";
    case Type::Point: return "POINT";
    case Type::Circle: return "CIRCLE";
    case Type::Polygon: return "POLYGON";
    case Type::Region: return "REGION";
    case Type::Opaque: return "ARRAY";
  }
  return {};
}

Value from_unsigned(std::uint64_t number) {
  if (std::in_range<std::int64_t>(number)) return static_cast<std::int64_t>(number);
  return number;
}

std::optional<Value> parse_wide_integer(std::string_view text) {
  const char* const end = text.data() + text.size();
  const auto reads_as = [&](auto& number) {
    const auto [stop, error] = std::from_chars(text.data(), end, number);
    return stop == end && error == std::errc();
  };
  if (std::int64_t number = 0; reads_as(number)) return number;
  if (std::uint64_t number = 0; reads_as(number)) return number;
  return std::nullopt;
}

std::optional<std::string> integer_text(const Value& value) {
  if (const auto* number = std::get_if<std::int64_t>(&value)) return std::to_string(*number);
  if (const auto* number = std::get_if<std::uint64_t>(&value)) return std::to_string(*number);
  return std::nullopt;
}

std::optional<double> nearest_double(const Value& value) {
  if (const auto* number = std::get_if<double>(&value)) return *number;
  if (const auto* number = std::get_if<std::int64_t>(&value)) return static_cast<double>(*number);
  if (const auto* number = std::get_if<std::uint64_t>(&value)) return static_cast<double>(*number);
  return std::nullopt;
}

}  // namespace adql
