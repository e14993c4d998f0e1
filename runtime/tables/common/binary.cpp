#include "runtime/tables/common/binary.h"

#include <fmt/core.h>

#include <cmath>
#include <limits>
#include <map>
#include <utility>

#include "base/text.h"
#include "runtime/tables/common/cells.h"
#include "runtime/tables/common/format.h"

namespace adql {
namespace {

double double_to_store(const Value& cell, const Column& column) {
  if (const std::optional<double> number = nearest_double(cell)) return *number;
  if (!is_null(cell)) fail_to_store(cell, column, "it is not a number");
  return std::numeric_limits<double>::quiet_NaN();
}

template <typename Integer>
Integer integer_to_store(const Value& cell, const Column& column) {
  if (const auto* integer = std::get_if<std::int64_t>(&cell)) {
    if (std::in_range<Integer>(*integer)) return static_cast<Integer>(*integer);
  } else {
    const double number = double_to_store(cell, column);
    if (std::isnan(number)) return 0;
    if (number == std::floor(number) && std::abs(number) < 1e18) {
      return integer_to_store<Integer>(static_cast<std::int64_t>(number), column);
    }
  }
  fail_to_store(cell, column, "it does not fit the column's type");
}

Value array_element(std::string_view word, const CellShape& shape, const Column& column) {
  const Primitive primitive = shape.primitive;
  const Type type = primitive <= Primitive::Bit    ? Type::Boolean
                    : primitive <= Primitive::Long ? Type::BigInt
                                                   : Type::Double;
  Value element;
  if (!parse_cell(word, type, Notation::Plain, element)) {
    fail_to_store(std::string(word), column, "it is not a number");
  }
  Value null = null_element(shape);
  if (!is_null(element) && element == null) {
    fail_to_store(element, column, "in an array, that number stands for NULL");
  }
  return is_null(element) ? null : element;
}

}  // namespace

std::optional<CellShape> cell_shape(std::string_view datatype, std::string_view arraysize) {
  using enum Primitive;
  static const std::map<std::string, CellShape> shapes{{"boolean", {Boolean}},
                                                       {"bit", {Bit}},
                                                       {"unsignedbyte", {Byte}},
                                                       {"short", {Short}},
                                                       {"int", {Int}},
                                                       {"long", {Long}},
                                                       {"float", {Float}},
                                                       {"double", {Double}},
                                                       {"char", {Char}},
                                                       {"unicodechar", {UnicodeChar}},
                                                       {"floatcomplex", {Float, 2, false, true}},
                                                       {"doublecomplex", {Double, 2, false, true}}};
  const auto found = shapes.find(to_lower(datatype));
  if (found == shapes.end()) return std::nullopt;
  CellShape shape = found->second;
  const std::string sizes = replace_all(arraysize, "x", " ");
  shape.has_several_axes = sizes != arraysize;
  for (const std::string_view size : split_words(sizes)) {
    if (shape.varies) return std::nullopt;
    shape.varies = size.ends_with('*');
    const std::int64_t count = shape.varies ? 1 : parse_integer(size).value_or(-1);
    if (count < 0 || std::cmp_greater(count, most_row_bytes)) return std::nullopt;
    shape.count *= static_cast<std::size_t>(count);
    if (shape.count > most_row_bytes) return std::nullopt;
  }
  return shape;
}

VotableType stored_type(const Column& column) {
  VotableType type = votable_type(column);
  if (may_be_huge(column.type)) return {"char", "*", type.xtype};
  if (type.datatype == "bit") type.datatype = "boolean";
  const bool is_known = column.type != Type::Opaque ||
                        (!column.array_type.empty() && cell_shape(type.datatype, type.arraysize));
  return is_known ? type : VotableType{"char", "*"};
}

Type element_type(const Column& column) {
  const std::string datatype = stored_type(column).datatype;
  if (column.type < Type::Point || datatype == "char" || datatype == "unicodeChar")
    return Type::Unknown;
  return type_named(replace_all(datatype, "Complex", ""));
}

std::size_t size_in_bytes(Primitive primitive, std::size_t count) {
  switch (primitive) {
    case Primitive::Bit: return (count + 7) / 8;
    case Primitive::Short:
    case Primitive::UnicodeChar: return 2 * count;
    case Primitive::Int:
    case Primitive::Float: return 4 * count;
    case Primitive::Long:
    case Primitive::Double: return 8 * count;
    default: return count;
  }
}

Value load_number(const char* bytes, Primitive primitive, std::size_t index) {
  const char* const at = bytes + size_in_bytes(primitive, index);
  switch (primitive) {
    case Primitive::Boolean:
      if (*at == 'T' || *at == 't' || *at == '1') return std::int64_t{1};
      return *at == 'F' || *at == 'f' || *at == '0' ? Value(std::int64_t{0}) : Value();
    case Primitive::Bit:
      return std::int64_t{(static_cast<unsigned char>(bytes[index / 8]) >> (7 - index % 8)) & 1};
    case Primitive::Short: return std::int64_t{load_big_endian<std::int16_t>(at)};
    case Primitive::Int: return std::int64_t{load_big_endian<std::int32_t>(at)};
    case Primitive::Long: return load_big_endian<std::int64_t>(at);
    case Primitive::Float: return double{load_big_endian<float>(at)};
    case Primitive::Double: return load_big_endian<double>(at);
    default: return std::int64_t{static_cast<unsigned char>(*at)};
  }
}

Value null_element(const CellShape& shape) {
  if (shape.is_scalar() || shape.primitive < Primitive::Short ||
      shape.primitive > Primitive::Long) {
    return {};
  }
  return std::numeric_limits<std::int64_t>::min() >> (64 - 8 * size_in_bytes(shape.primitive, 1));
}

void append_number(std::string& out, const Value& cell, Primitive primitive, const Column& column) {
  switch (primitive) {
    case Primitive::Boolean:
      out += is_missing(cell) ? '\0' : double_to_store(cell, column) != 0 ? 'T' : 'F';
      return;
    case Primitive::Short:
      return append_big_endian(out, integer_to_store<std::int16_t>(cell, column));
    case Primitive::Int:
      return append_big_endian(out, integer_to_store<std::int32_t>(cell, column));
    case Primitive::Long:
      return append_big_endian(out, integer_to_store<std::int64_t>(cell, column));
    case Primitive::Float:
      return append_big_endian(out, static_cast<float>(double_to_store(cell, column)));
    case Primitive::Double: return append_big_endian(out, double_to_store(cell, column));
    default: return append_big_endian(out, integer_to_store<std::uint8_t>(cell, column));
  }
}

std::size_t append_numbers(std::string& out, const Value& cell, const CellShape& shape,
                           const Column& column) {
  std::string text;
  append_cell(text, cell, column.type);
  std::vector<std::string_view> words = split_words(text);
  if (words.empty() && !shape.varies) words.resize(shape.count);
  const bool fits = shape.varies ? shape.count > 0 && words.size() % shape.count == 0
                                 : words.size() == shape.count;
  if (!fits) fail_to_store(cell, column, "it has the wrong number of elements");
  for (const std::string_view word : words) {
    append_number(out, array_element(word, shape, column), shape.primitive, column);
  }
  return words.size();
}

void fail_to_store(const Value& cell, const Column& column, std::string_view reason) {
  std::string text;
  append_cell(text, cell, column.type);
  throw Error(
      "unwritable-value"_code,
      fmt::format("cannot write {} in column {}: {}", quote_cell(text), column.name, reason),
      "CSV can hold any value");
}

}  // namespace adql
