#include "runtime/tables/cells.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "base/text.h"
#include "base/timestamp.h"

namespace adql {
namespace {

template <typename Number>
std::optional<Number> parse_all(std::string_view text) {
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::optional<double> parse_floating(std::string_view text, Type type, Notation notation) {
  if (notation == Notation::DecimalComma) return parse_double(replace_all(text, ",", "."));
  if (notation != Notation::Plain) {
    return parse_sexagesimal(text, notation == Notation::HoursMinutesSeconds);
  }
  if (type == Type::Real) {
    if (const auto single = parse_all<float>(text)) return *single;
  }
  return parse_double(text);
}

std::optional<std::int64_t> parse_boolean(std::string_view text) {
  const auto is = [&](std::string_view word) { return equal_ignoring_case(text, word); };
  if (is("1") || is("t") || is("true")) return 1;
  if (is("0") || is("f") || is("false")) return 0;
  return std::nullopt;
}

bool parse_number_cell(std::string_view text, Type type, Notation notation, Value& cell) {
  if (!is_floating(type)) {
    if (const auto integer = type == Type::Boolean ? parse_boolean(text) : parse_integer(text)) {
      cell = *integer;
      return true;
    }
  }
  if (!is_integer(type)) {
    if (const auto number = parse_floating(text, type, notation)) {
      set_double(cell, *number);
      return true;
    }
  }
  cell = std::monostate{};
  return is_missing_number(text);
}

/// Removes the first of `marks` that `text` starts with, and returns it.
std::string_view take_mark(std::string_view& text, std::initializer_list<std::string_view> marks) {
  for (const std::string_view mark : marks) {
    if (!text.starts_with(mark)) continue;
    text.remove_prefix(mark.size());
    return mark;
  }
  return {};
}

/// The length of the character that `text` starts with, or 0 if that is not UTF-8.
std::size_t multibyte_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const std::size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc2 || lead > 0xf4 || text.size() < length) return 0;
  if (!std::ranges::all_of(text.substr(1, length - 1), is_continuation_byte)) return 0;
  const auto second = static_cast<unsigned char>(text[1]);
  const bool is_overlong = (lead == 0xe0 && second < 0xa0) || (lead == 0xf0 && second < 0x90);
  const bool is_no_character = (lead == 0xed && second > 0x9f) || (lead == 0xf4 && second > 0x8f);
  return is_overlong || is_no_character ? 0 : length;
}

}  // namespace

std::optional<std::int64_t> parse_integer(std::string_view text) {
  return parse_all<std::int64_t>(text);
}

std::optional<double> parse_double(std::string_view text) {
  return parse_all<double>(text);
}

std::optional<double> parse_sexagesimal(std::string_view text, bool in_hours) {
  const std::string_view sign = take_mark(text, {"+", "-", "−"});
  double total = 0;
  int parts = 0;
  for (double unit = 1; !text.empty(); unit *= 60) {
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789.,"));
    text.remove_prefix(digits.size());
    const auto part = parse_double(replace_all(digits, ",", "."));
    if (!part || ++parts > 3 || (parts > 1 && *part > 60)) return std::nullopt;
    total += *part / unit;
    if (parts == 1) {
      const std::string_view mark = take_mark(text, {"h", "d", "°", ":"});
      if (!mark.empty() && mark != ":") in_hours = mark == "h";
    } else {
      take_mark(text, {"m", "s", "''", "'", "\"", "′", "″", ":"});
    }
    text = trim(text);
    if (!text.empty() && *part != std::floor(*part)) return std::nullopt;
  }
  if (parts < 2 || total > (in_hours ? 24 : 360)) return std::nullopt;
  return (sign.empty() || sign == "+" ? total : -total) * (in_hours ? 15 : 1);
}

Notation adopt_sexagesimal_unit(Column& column) {
  const std::string unit = replace_all(to_lower(column.unit), "\"", "");
  const bool in_hours = unit == "h:m:s" || unit == "hms" || unit == "hh:mm:ss";
  const bool in_degrees = unit == "d:m:s" || unit == "dms" || unit == "dd:mm:ss";
  // Times of day are in "h:m:s" too.
  const std::string ucd = to_lower(column.ucd);
  const bool is_angle = ucd.starts_with("pos") || to_lower(column.name).starts_with("ra");
  if (column.type != Type::Text || !(in_degrees || (in_hours && is_angle))) return Notation::Plain;
  column.type = Type::Double;
  column.unit = "deg";
  return in_hours ? Notation::HoursMinutesSeconds : Notation::DegreesMinutesSeconds;
}

bool is_missing_number(std::string_view text) {
  static constexpr std::array<std::string_view, 14> words{
      "", "nan", "-nan", "null", "none", "na", "n/a", "#n/a", "<na>", "\\n", "-", "--", "---", "?"};
  return text.size() <= 4 && std::ranges::any_of(words, [&](std::string_view word) {
           return equal_ignoring_case(text, word);
         });
}

bool parse_cell(std::string_view text, Type type, Notation notation, Value& cell) {
  if (is_numeric(type)) {
    const bool is_padded = !text.empty() && (text.front() <= ' ' || text.back() <= ' ');
    return parse_number_cell(is_padded ? trim(text) : text, type, notation, cell);
  }
  if (type != Type::Timestamp) {
    set_text(cell, text);
    return is_valid_text(text);
  }
  auto timestamp = normalise_timestamp(trim(text));
  cell = timestamp ? Value(std::move(*timestamp)) : Value();
  return !is_null(cell) || is_missing_number(trim(text));
}

std::string describe_bad_cell(std::string_view text, const Column& column) {
  if (!is_valid_text(text)) {
    const bool has_nul = text.find('\0') != std::string_view::npos;
    return fmt::format("column {} holds {}", column.name,
                       has_nul ? "a NUL character" : "text that is not UTF-8");
  }
  return fmt::format("column {} holds {}, which is no {}", column.name, quote_cell(text),
                     to_string(column.type));
}

void set_text(Value& cell, std::string_view text) {
  if (auto* old = std::get_if<std::string>(&cell)) {
    old->assign(text);
  } else {
    cell.emplace<std::string>(text);
  }
}

void set_double(Value& cell, double value) {
  if (std::isnan(value)) {
    cell = std::monostate{};
  } else {
    cell = value;
  }
}

void append_double(std::string& out, double value, Type type) {
  if (!std::isfinite(value)) {
    out += std::isnan(value) ? "NaN" : value > 0 ? "+Inf" : "-Inf";
    return;
  }
  const double size = std::abs(value);
  const bool is_single = type == Type::Real && size <= std::numeric_limits<float>::max();
  // Left to itself, to_chars writes 100000 as 1e+05.
  const bool is_ordinary = size == 0 || (size >= 1e-4 && size < (is_single ? 1e7 : 1e15));
  const auto style = is_ordinary ? std::chars_format::fixed : std::chars_format::scientific;
  std::array<char, 40> text;
  char* const limit = text.data() + text.size();
  const auto result = is_single
                          ? std::to_chars(text.data(), limit, static_cast<float>(value), style)
                          : std::to_chars(text.data(), limit, value, style);
  out.append(text.data(), static_cast<std::size_t>(result.ptr - text.data()));
}

void append_integer(std::string& out, std::int64_t value) {
  std::array<char, 20> text;
  const auto result = std::to_chars(text.data(), text.data() + text.size(), value);
  out.append(text.data(), static_cast<std::size_t>(result.ptr - text.data()));
}

void append_cell(std::string& out, const Value& cell, Type type) {
  if (const auto* number = std::get_if<double>(&cell)) {
    if (!std::isnan(*number)) append_double(out, *number, type);
  } else if (const auto* integer = std::get_if<std::int64_t>(&cell)) {
    append_integer(out, *integer);
  } else if (const auto* text = std::get_if<std::string>(&cell)) {
    out += *text;
  }
}

bool is_missing(const Value& cell) {
  const auto* number = std::get_if<double>(&cell);
  return number != nullptr ? std::isnan(*number) : is_null(cell);
}

std::vector<std::string_view> split_words(std::string_view text) {
  constexpr std::string_view separators = " \t\r\n,[]{}";
  std::vector<std::string_view> words;
  for (std::size_t begin = text.find_first_not_of(separators); begin != std::string_view::npos;) {
    const std::size_t end = text.find_first_of(separators, begin);
    words.push_back(text.substr(begin, end - begin));
    begin = text.find_first_not_of(separators, end);
  }
  return words;
}

bool is_valid_text(std::string_view text) {
  for (std::size_t i = 0; i < text.size();) {
    const bool is_ascii = static_cast<signed char>(text[i]) > 0;
    const std::size_t length = is_ascii ? 1 : multibyte_length(text.substr(i));
    if (length == 0) return false;
    i += length;
  }
  return true;
}

std::string_view without_byte_order_mark(std::string_view text) {
  take_mark(text, {"\xef\xbb\xbf"});
  return text;
}

std::string quote_cell(std::string_view text) {
  std::size_t end = std::min<std::size_t>(text.size(), 40);
  while (end < text.size() && is_continuation_byte(text[end])) ++end;
  return fmt::format("'{}{}'", text.substr(0, end), end < text.size() ? "..." : "");
}

}  // namespace adql
