#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

#include "adql/base/diagnostic.h"
#include "adql/schema/catalog.h"
#include "schema/type_names.h"

// Cells as big-endian numbers, as VOTable and FITS both have them.

namespace adql {

/// What a cell is made of: one of VOTable's datatypes.
enum class Primitive { Boolean, Bit, Byte, Short, Int, Long, Float, Double, Char, UnicodeChar };

struct CellShape {
  Primitive primitive = Primitive::Char;
  /// How many primitives there are or, if that varies, how many for each step of the last axis.
  std::size_t count = 1;
  bool varies = false;
  bool is_complex = false;
  bool has_several_axes = false;

  bool is_text() const { return primitive >= Primitive::Char; }
  bool is_scalar() const { return count == 1 && !varies && !is_text(); }
};

/// Nothing if either is not VOTable's. A complex number is two primitives.
std::optional<CellShape> cell_shape(std::string_view datatype, std::string_view arraysize);
/// How a column is written: as text, if it is not known what its arrays are made of.
VotableType stored_type(const Column& column);
/// The type of an array's or a shape's numbers; Unknown if the cells are not lists of numbers.
Type element_type(const Column& column);
std::size_t size_in_bytes(Primitive primitive, std::size_t count);

static_assert(std::endian::native == std::endian::little);

template <typename Number>
Number load_big_endian(const char* bytes) {
  char reversed[sizeof(Number)];
  for (std::size_t i = 0; i < sizeof(Number); ++i) reversed[i] = bytes[sizeof(Number) - 1 - i];
  Number value;
  std::memcpy(&value, reversed, sizeof(Number));
  return value;
}

template <typename Number>
void append_big_endian(std::string& out, Number value) {
  char bytes[sizeof(Number)];
  std::memcpy(bytes, &value, sizeof(Number));
  const auto reversed = load_big_endian<Number>(bytes);
  out.append(reinterpret_cast<const char*>(&reversed), sizeof(Number));
}

/// The `index`th number at `bytes`; NULL for a boolean that is neither true nor false.
Value load_number(const char* bytes, Primitive primitive, std::size_t index);

/// What stands for NULL in the arrays that we write: an integer's least value. NULL for the others.
Value null_element(const CellShape& shape);

/// These throw Error if the cell does not fit. NULL is NaN, or zero.
void append_number(std::string& out, const Value& cell, Primitive primitive, const Column& column);
/// Appends the numbers of an array or a shape, and returns how many there are.
std::size_t append_numbers(std::string& out, const Value& cell, const CellShape& shape,
                           const Column& column);

[[noreturn]] void fail_to_store(const Value& cell, const Column& column, std::string_view reason);

}  // namespace adql
