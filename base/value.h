#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace adql {

enum class Type {
  Unknown,    ///< Any type: a column of a table that no schema describes.
  Null,       ///< The bare NULL, which takes the type of its surroundings.
  Condition,  ///< A predicate. Never a column's type: as a value it becomes a Boolean.
  Boolean,    ///< 1 or 0.
  SmallInt,
  Integer,
  BigInt,
  Real,
  Double,
  Number,  ///< Numeric, but not known to be an integer or a double.
  Text,
  Timestamp,
  Point,
  Circle,
  Polygon,
  Region,  ///< Any other shape, or one whose kind is not known.
  Opaque,  ///< Arrays and blobs, which can only be passed along.
};

/// The name that ADQL or a message gives the type: "BIGINT", "DOUBLE PRECISION".
std::string_view to_string(Type type);

constexpr bool is_integer(Type type) {
  return type >= Type::Boolean && type <= Type::BigInt;
}
constexpr bool is_floating(Type type) {
  return type == Type::Real || type == Type::Double;
}
constexpr bool is_numeric(Type type) {
  return type >= Type::Boolean && type <= Type::Number;
}
constexpr bool is_geometry(Type type) {
  return type >= Type::Point && type <= Type::Region;
}

/// A constant or a cell: NULL, an integer, a double or UTF-8 text. Booleans are integers. A
/// timestamp is ISO 8601 text; shapes and arrays are text too, as numbers separated by blanks.
using Value = std::variant<std::monostate, std::int64_t, double, std::string>;
using Row = std::vector<Value>;

inline bool is_null(const Value& value) {
  return value.index() == 0;
}

}  // namespace adql
