#include "runtime/tables/text/column_statistics.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/text.h"
#include "runtime/tables/common/eight_bytes.h"

namespace adql::text_table {
namespace {

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

Spelling spelling_of_integer(std::string_view text, std::string_view digits) {
  using enum Spelling;
  if (digits.size() > 1 && digits[0] == '0') return ZeroPadded;
  if (digits.size() < 10) return Integer;
  const auto value = parse_integer(text);
  if (!value) return text[0] != '-' && parse_wide_integer(digits) ? Unsigned : HugeInteger;
  if (std::in_range<std::int32_t>(*value)) return Integer;
  constexpr std::int64_t exact = std::int64_t{1} << std::numeric_limits<double>::digits;
  return *value >= -exact && *value <= exact ? LongInteger : Identifier;
}

/// `rest` is what follows a number's first one to three digits.
Spelling spelling_of_groups(std::string_view rest) {
  using enum Spelling;
  const char mark = rest[0];
  const auto are_digits = [](std::string_view text) { return std::ranges::all_of(text, is_digit); };
  int groups = 0;
  for (; rest.size() >= 4 && rest[0] == mark && are_digits(rest.substr(1, 3)); ++groups) {
    rest.remove_prefix(4);
  }
  if (groups == 0 || groups > 4) return Text;
  if (rest.empty()) return mark == ',' ? CommaGroups : PointGroups;
  if (rest[0] != (mark == ',' ? '.' : ',') || rest.size() == 1 || !are_digits(rest.substr(1))) {
    return Text;
  }
  return mark == ',' ? CommaGroupsThenPoint : PointGroupsThenComma;
}

/// Plain integers and decimals, which are nearly all cells, are known without converting them.
Spelling spelling_of(std::string_view text) {
  using enum Spelling;
  if (text.empty()) return Missing;
  const char* const end = text.data() + text.size();
  const char* const first = text.data() + (text[0] == '-' || text[0] == '+' ? 1 : 0);
  const char* const mark = end_of_digits(first, end);
  if (mark == end && mark > first) return spelling_of_integer(text, {first, end});
  const bool has_mark = mark > first && text.size() < 300 && (*mark == '.' || *mark == ',');
  const bool may_have_groups = has_mark && mark - first <= 3 && *first != '0';
  if (has_mark && end_of_digits(mark + 1, end) == end) {
    const bool may_be_group = may_have_groups && end - mark == 4;
    if (*mark == '.') return may_be_group ? PointOrGroup : Point;
    return may_be_group ? CommaOrGroup : Comma;
  }
  if (is_missing_number(text)) return Missing;
  if (parse_double(text)) return Point;
  if (mark < end && *mark == ',' && parse_double(replace_all(text, ",", "."))) return Comma;
  return may_have_groups ? spelling_of_groups({mark, end}) : Text;
}

}  // namespace

Spelling ColumnStatistics::add(std::string_view text, std::size_t line) {
  using enum Spelling;
  Spelling spelling = spelling_of(text);
  // No number starts with a letter, and most text does.
  if (spelling == Text && static_cast<signed char>(text[0]) <= '9') {
    spelling = spelling_of(respell_number(text));
    if (spelling == Text) spelling = spelling_of_angle(text);
  }
  Occurrences& seen = seen_[static_cast<std::size_t>(spelling)];
  if (seen.count++ == 0) seen = {1, line, std::string(text)};
  if (spelling == Missing) {
    has_one_missing_word_ &= text == seen.text;
    return spelling;
  }
  has_one_width_ &= text.size() == width_ || width_ == 0;
  width_ = text.size();
  if (is_all_packed_)
    is_all_packed_ = is_packed_angle(text) && spelling_of_angle(text) == Sexagesimal;
  return spelling;
}

void ColumnStatistics::add(const ColumnStatistics& later, std::size_t lines) {
  using enum Spelling;
  has_one_missing_word_ &=
      later.has_one_missing_word_ &&
      (!has(Missing) || !later.has(Missing) || later[Missing].text == (*this)[Missing].text);
  has_one_width_ &=
      later.has_one_width_ && (width_ == 0 || later.width_ == 0 || later.width_ == width_);
  width_ = std::max(width_, later.width_);
  is_all_packed_ &= later.is_all_packed_;
  for (std::size_t i = 0; i < seen_.size(); ++i) {
    const Occurrences& more = later.seen_[i];
    if (seen_[i].count == 0 && more.count > 0) seen_[i] = {0, lines + more.line, more.text};
    seen_[i].count += more.count;
  }
}

Spelling ColumnStatistics::spelling_of_angle(std::string_view text) const {
  using enum Spelling;
  if (heading_.notation == Notation::Plain) return Text;
  const bool in_hours = heading_.notation == Notation::HoursMinutesSeconds;
  if (parse_sexagesimal(text, in_hours)) return Sexagesimal;
  return in_hours && parse_sexagesimal(text, false) ? TooManyHours : Text;
}

std::int64_t ColumnStatistics::numbers() const {
  using enum Spelling;
  return count(Integer, LongInteger, Identifier, Unsigned, HugeInteger, ZeroPadded, Point,
               PointOrGroup, Comma, CommaOrGroup, CommaGroups, CommaGroupsThenPoint, PointGroups,
               PointGroupsThenComma);
}

std::int64_t ColumnStatistics::values() const {
  using enum Spelling;
  return numbers() + count(Sexagesimal, TooManyHours, Text);
}

}  // namespace adql::text_table
