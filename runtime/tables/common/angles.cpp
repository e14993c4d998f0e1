#include "runtime/tables/common/angles.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "base/text.h"

namespace adql {
namespace {

using Marks = std::initializer_list<std::string_view>;

/// Removes the first of `marks` that `text` starts with, and tells whether there was one.
bool take_mark(std::string_view& text, Marks marks) {
  const auto* mark = std::ranges::find_if(marks, [&](auto m) { return text.starts_with(m); });
  if (mark != marks.end()) text.remove_prefix(mark->size());
  return mark != marks.end();
}

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789.,"));
  text.remove_prefix(digits.size());
  return digits;
}

void take_blanks(std::string_view& text) {
  while (take_mark(text, {" ", "\u00a0", "\u2009", "\u202f"})) continue;
}

/// Removes the sign, or the N or S that stands for one, and tells whether it is negative.
bool take_sign(std::string_view& text) {
  const bool is_minus = take_mark(text, {"-", "−", "–"});
  if (is_minus || take_mark(text, {"+"})) return is_minus;
  const bool is_south = text.ends_with('S') && text.find('M') == std::string_view::npos;
  if (is_south || text.ends_with('N')) text.remove_suffix(1);
  return is_south;
}

/// An angle with no sign, in degrees.
std::optional<double> add_parts(std::string_view text, bool in_hours) {
  double total = 0;
  int parts = 0;
  bool has_unit = false;
  take_blanks(text);
  for (double unit = 1; !text.empty(); unit *= 60) {
    std::string digits(take_digits(text));
    if (++parts > 1) {
      take_mark(text, {"m", "s", "M", "S", "ᵐ", "ˢ", "''", "'", "\"", "′", "″", "’", "”", ":"});
    } else if (take_mark(text, {"h", "H", "ʰ"})) {
      has_unit = in_hours = true;
    } else if (take_mark(text, {"deg", "d", "D", "°", "º"})) {
      has_unit = true;
      in_hours = false;
    } else {
      take_mark(text, {":"});
    }
    // Journals put the mark above the decimal point: 44s.3 or 44.s3.
    if (text.starts_with('.') || digits.ends_with('.')) digits += take_digits(text);
    take_blanks(text);
    const auto part = parse_double(replace_all(digits, ",", "."));
    if (!part || parts > 3 || (parts > 1 && *part > 60)) return std::nullopt;
    if (!text.empty() && *part != std::floor(*part)) return std::nullopt;
    total += *part / unit;
  }
  if ((parts < 2 && !has_unit) || total > (in_hours ? 24 : 360)) return std::nullopt;
  return total * (in_hours ? 15 : 1);
}

/// "target_RA" is "target ra", and "dec2" is "dec 2".
std::string words_of_name(std::string_view name) {
  std::string words;
  for (const char c : to_lower(name)) {
    const bool starts_number = std::isdigit(static_cast<unsigned char>(c)) != 0 && !words.empty() &&
                               std::isalpha(static_cast<unsigned char>(words.back())) != 0;
    if (starts_number) words += ' ';
    words += std::isalnum(static_cast<unsigned char>(c)) != 0 ? c : ' ';
  }
  return words;
}

/// Whether the name is one of `stems`, followed by nothing but frames and units.
bool is_named(std::string_view letters, Marks stems) {
  if (!take_mark(letters, stems)) return false;
  while (take_mark(letters, {"j2000", "2000", "b1950", "1950", "0", "icrs", "fk5", "fk4", "hms",
                             "dms", "hhmmss", "ddmmss", "sex", "str", "degrees", "deg"})) {
  }
  return letters.empty();
}

}  // namespace

bool is_packed_angle(std::string_view text) {
  take_mark(text, {"+", "-"});
  const std::string_view digits = take_digits(text);
  return text.empty() && std::min(digits.find_first_of(".,"), digits.size()) == 6;
}

std::optional<double> parse_sexagesimal(std::string_view text, bool in_hours) {
  const bool is_negative = take_sign(text);
  const auto degrees =
      is_packed_angle(text)
          ? add_parts(fmt::format("{}:{}:{}", text.substr(0, 2), text.substr(2, 2), text.substr(4)),
                      in_hours)
          : add_parts(text, in_hours);
  return degrees && is_negative ? -*degrees : degrees;
}

bool looks_numeric(std::string_view text) {
  if (text.find_first_of("0123456789") == std::string_view::npos || text.ends_with(',')) {
    return false;
  }
  // "24h" and "2d" are likelier to be names than angles.
  const bool may_be_name = text.size() < 5 && text.back() > '9';
  return parse_double(replace_all(respell_number(text), ",", ".")) ||
         (!may_be_name && parse_sexagesimal(text, false));
}

bool is_marked_number(std::string_view text) {
  const std::size_t first = std::min(text.find_first_not_of("<>=~"), text.size());
  const std::string_view rest = text.substr(first);
  const std::string_view number = rest.substr(0, rest.find_last_not_of(":?*") + 1);
  return number.size() < text.size() && parse_double(number).has_value();
}

Notation adopt_sexagesimal_unit(Column& column, std::string_view xtype) {
  const std::string unit = replace_all(to_lower(column.unit), "\"", "");
  const bool in_hours = unit == "h:m:s" || unit == "hms" || unit == "hh:mm:ss" || xtype == "hms";
  const bool in_degrees = unit == "d:m:s" || unit == "dms" || unit == "dd:mm:ss" || xtype == "dms";
  // Times of day are in "h:m:s" too.
  const std::string name = to_lower(column.name);
  const bool is_angle = xtype == "hms" || to_lower(column.ucd).starts_with("pos") ||
                        name.starts_with("ra") || name.starts_with("_ra");
  if (column.type != Type::Text || !(in_degrees || (in_hours && is_angle))) return Notation::Plain;
  column.type = Type::Double;
  column.unit = "deg";
  return in_hours ? Notation::HoursMinutesSeconds : Notation::DegreesMinutesSeconds;
}

AngleHeading angle_heading(Column column) {
  const std::string spaced = words_of_name(column.name);
  const std::string letters = replace_all(spaced, " ", "");
  const std::vector<std::string_view> words = split_words(spaced);
  const auto has_word = [&](Marks wanted) {
    return std::ranges::find_first_of(words, wanted) != words.end();
  };
  const std::string ucd = to_lower(column.ucd.substr(0, column.ucd.find(';')));
  const bool is_ra = is_named(letters, {"rightascension", "ra"}) || ucd == "pos.eq.ra" ||
                     ucd.starts_with("pos_eq_ra");
  const bool is_dec = is_named(letters, {"declination", "decl", "dec", "de"}) ||
                      ucd == "pos.eq.dec" || ucd.starts_with("pos_eq_dec");
  const bool in_degrees = column.unit == "deg" || has_word({"deg", "d", "dd"}) ||
                          letters.ends_with("deg") || letters.ends_with("degrees") ||
                          letters.ends_with("dms");

  column.type = Type::Text;
  AngleHeading heading{adopt_sexagesimal_unit(column)};
  heading.is_coordinate = (is_ra || is_dec) && (column.unit.empty() || column.unit == "deg");
  if (heading.notation != Notation::Plain) return heading;
  if (is_dec || is_named(letters, {"delta", "glon", "glat"}) || has_word({"dec", "decl"})) {
    heading.notation = Notation::DegreesMinutesSeconds;
  } else if (is_ra || is_named(letters, {"alpha"}) || has_word({"ra"})) {
    heading.notation = in_degrees ? Notation::DegreesMinutesSeconds : Notation::HoursMinutesSeconds;
  }
  return heading;
}

}  // namespace adql
