#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "adql/base/value.h"
#include "adql/schema/catalog.h"

// Cells as text, for every format that has them so.

namespace adql {

/// How a column's numbers are written. Both kinds of sexagesimal angle are read as degrees.
enum class Notation {
  Plain,
  DecimalComma,  ///< "1234,5" or "1.234,5"
  CommaGroups,   ///< "1,234.5"
  HoursMinutesSeconds,
  DegreesMinutesSeconds
};

/// The number that all of the text spells, as std::from_chars reads it.
template <typename Number>
std::optional<Number> parse_exactly(std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

/// The same for a finite double. One of up to 15 digits, with no exponent, is a quotient of two
/// doubles that are exact, and so needs none of the library's care.
inline std::optional<double> parse_finite(std::string_view text) {
  static constexpr std::array powers{1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                     1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  const bool is_negative = text.starts_with('-');
  const std::string_view digits = text.substr(is_negative ? 1 : 0);
  std::int64_t whole = 0;
  std::size_t point = digits.size() - 1;
  std::size_t others = digits.size() < powers.size() && digits.size() > 1 ? 0 : 2;
  for (std::size_t i = 0; i < digits.size() && others < 2; ++i) {
    if (digits[i] >= '0' && digits[i] <= '9') {
      whole = 10 * whole + (digits[i] - '0');
    } else {
      others += digits[point = i] == '.' ? 1 : 2;
    }
  }
  if (others < 2) {
    const double size = static_cast<double>(whole) / powers[digits.size() - 1 - point];
    return is_negative ? -size : size;
  }
  const std::optional<double> number = parse_exactly<double>(text);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

std::optional<std::int64_t> parse_integer(std::string_view text);
std::optional<double> parse_double(std::string_view text);
/// A number as journals, spreadsheets and Fortran print it, in plain ASCII: "−1 234.5D+03" with a
/// no-break space becomes "-1234.5e+03".
std::string respell_number(std::string_view text);

/// Whether this is how people write a missing number: "NaN", "null", "n/a", "--"...
bool is_missing_number(std::string_view text);

/// Returns false if `text` is no value of that type. A missing number is NULL.
bool parse_cell(std::string_view text, Type type, Notation notation, Value& cell);
/// Why parse_cell() returned false.
std::string describe_bad_cell(std::string_view text, const Column& column);
/// Reuses the cell's memory.
void set_text(Value& cell, std::string_view text);
/// NaN becomes NULL.
void set_double(Value& cell, double value);

/// The shortest text that reads back the same, in single precision for Type::Real.
void append_double(std::string& out, double value, Type type = Type::Double);
void append_integer(std::string& out, std::int64_t value);
/// Appends nothing for NULL.
void append_cell(std::string& out, const Value& cell, Type type);
/// NaN counts as NULL.
bool is_missing(const Value& cell);

/// By default, the elements of an array or a shape.
std::vector<std::string_view> split_words(std::string_view text,
                                          std::string_view separators = " \t\r\n,[]{}");

/// Joins an array's elements into a cell. An array with no value at all is NULL.
class ArrayText {
 public:
  /// An element that equals `null` is missing.
  explicit ArrayText(Type type, Value null = {}) : type_(type), null_(std::move(null)) {}

  void add(const Value& element);
  Value finish() { return has_value_ ? Value(std::move(text_)) : Value(); }

 private:
  Type type_;
  Value null_;
  std::string text_;
  bool has_value_ = false;
};

/// Whether it is UTF-8 with no NUL, which is what every engine can hold.
bool is_valid_text(std::string_view text);
std::string_view without_byte_order_mark(std::string_view text);
/// Quoted, and cut short if long, for a message.
std::string quote_cell(std::string_view text, std::size_t most_bytes = 40);

}  // namespace adql
