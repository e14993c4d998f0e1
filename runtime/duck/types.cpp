#include "runtime/duck/types.h"

#include <map>
#include <string>

#include "schema/type_names.h"

namespace adql::duck {
namespace {

/// `sizes` is "18,3)".
Type type_of_decimal(std::string_view sizes) {
  if (!sizes.ends_with(",0)")) return Type::Double;
  return std::stoi(std::string(sizes)) <= 18 ? Type::BigInt : Type::HugeInt;
}

/// Lists of numbers, however deep, are arrays. Lists of text are JSON, as in FITS and ECSV.
Column column_of_lists(std::string_view name) {
  const Column element = column_of_type(name.substr(0, name.find('[')));
  if (!is_numeric(element.type)) {
    const bool are_texts = name.starts_with("VARCHAR[");
    return {.type = Type::Text, .array_type = are_texts ? "json" : "", .needs_conversion = true};
  }
  const Type held = element.type == Type::HugeInt ? Type::BigInt : element.type;
  return {.type = Type::Opaque,
          .array_type = votable_type({.type = held}).datatype,
          .array_size = "*",
          .needs_conversion = true};
}

}  // namespace

Column column_of_type(std::string_view name) {
  static const std::map<std::string_view, Type> same{
      {"BOOLEAN", Type::Boolean}, {"SMALLINT", Type::SmallInt},   {"INTEGER", Type::Integer},
      {"BIGINT", Type::BigInt},   {"FLOAT", Type::Real},          {"DOUBLE", Type::Double},
      {"VARCHAR", Type::Text},    {"TIMESTAMP", Type::Timestamp}, {"HUGEINT", Type::HugeInt}};
  static const std::map<std::string_view, Type> near{
      {"TINYINT", Type::SmallInt}, {"UTINYINT", Type::SmallInt}, {"USMALLINT", Type::Integer},
      {"UINTEGER", Type::BigInt},  {"UBIGINT", Type::HugeInt},   {"UHUGEINT", Type::HugeInt},
      {"DATE", Type::Timestamp}};
  const auto converted = [](Type type) { return Column{.type = type, .needs_conversion = true}; };
  if (same.contains(name)) return {.type = same.at(name)};
  if (near.contains(name)) return converted(near.at(name));
  const bool has_members = name.starts_with("STRUCT") || name.starts_with("MAP") ||
                           name.starts_with("UNION") || name.starts_with("ENUM");
  if (has_members) return converted(Type::Text);
  if (name.ends_with(']')) return column_of_lists(name);
  if (name.starts_with("DECIMAL(")) return converted(type_of_decimal(name.substr(8)));
  if (name.starts_with("TIMESTAMP")) return converted(Type::Timestamp);
  if (name != "BLOB") return converted(Type::Text);
  return {.type = Type::Opaque,
          .array_type = "unsignedByte",
          .array_size = "*",
          .needs_conversion = true};
}

}  // namespace adql::duck
