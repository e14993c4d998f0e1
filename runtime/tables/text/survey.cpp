#include "runtime/tables/text/survey.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <limits>
#include <set>
#include <utility>

#include "base/text.h"

namespace adql::text_table {
namespace {

enum class Spelling {
  Missing,       ///< "n/a"
  Integer,       ///< Fits 32 bits.
  LongInteger,   ///< Fits a double.
  Identifier,    ///< Fits 64 bits, but a double would round it.
  HugeInteger,   ///< Fits nothing.
  ZeroPadded,    ///< "007"
  Point,         ///< "1.5", "1e3"
  PointOrGroup,  ///< "1.500", which is 1500 where decimals follow a comma.
  Comma,         ///< "1,5"
  CommaOrGroup,  ///< "1,500"
  Sexagesimal,
  Text,
};
using enum Spelling;

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

Spelling spelling_of_integer(std::string_view text, std::string_view digits) {
  if (digits.size() > 1 && digits[0] == '0') return ZeroPadded;
  if (digits.size() < 10) return Integer;
  const auto value = parse_integer(text);
  if (!value) return HugeInteger;
  if (std::in_range<std::int32_t>(*value)) return Integer;
  constexpr std::int64_t exact = std::int64_t{1} << std::numeric_limits<double>::digits;
  return *value >= -exact && *value <= exact ? LongInteger : Identifier;
}

/// Plain integers and decimals, which are nearly all cells, are known without converting them.
Spelling spelling_of(std::string_view text) {
  const char* const end = text.data() + text.size();
  const char* const first = text.data() + (text[0] == '-' || text[0] == '+' ? 1 : 0);
  const char* const mark = std::find_if_not(first, end, is_digit);
  if (mark == end && mark > first) return spelling_of_integer(text, {first, end});
  if (mark > first && text.size() < 300 && (*mark == '.' || *mark == ',') &&
      std::all_of(mark + 1, end, is_digit)) {
    const bool may_be_group = end - mark == 4 && mark - first <= 3 && *first != '0';
    if (*mark == '.') return may_be_group ? PointOrGroup : Point;
    return may_be_group ? CommaOrGroup : Comma;
  }
  if (is_missing_number(text)) return Missing;
  if (parse_double(text)) return Point;
  return mark < end && *mark == ',' && parse_double(replace_all(text, ",", ".")) ? Comma : Text;
}

/// Only its name tells a sexagesimal position from a time of day, and hours from degrees.
Notation sexagesimal_notation(Column column) {
  static const std::set<std::string> suffixes{"",    "j2000", "2000", "b1950", "1950", "icrs",
                                              "hms", "dms",   "sex",  "str",   "deg"};
  column.type = Type::Text;
  if (const Notation stated = adopt_sexagesimal_unit(column); stated != Notation::Plain) {
    return stated;
  }
  std::string name = to_lower(column.name);
  std::erase_if(name, [](unsigned char c) { return std::isalnum(c) == 0; });
  const auto is_named = [&](std::initializer_list<std::string_view> stems) {
    return std::ranges::any_of(stems, [&](std::string_view stem) {
      return name.starts_with(stem) && suffixes.contains(name.substr(stem.size()));
    });
  };
  if (is_named({"de", "dec", "decl", "declination", "delta", "glon", "glat"}) || name == "radeg") {
    return Notation::DegreesMinutesSeconds;
  }
  return is_named({"ra", "rightascension", "alpha"}) ? Notation::HoursMinutesSeconds
                                                     : Notation::Plain;
}

/// How often a column's cells are spelt each way, with the first example of each.
class Tally {
 public:
  struct Seen {
    std::int64_t count = 0;
    std::size_t line = 0;
    std::string text;
  };

  explicit Tally(const Column& column) : angles_(sexagesimal_notation(column)) {}

  Spelling add(std::string_view text, std::size_t line) {
    Spelling spelling = spelling_of(text);
    if (spelling == Text && angles_ != Notation::Plain &&
        parse_sexagesimal(text, angles_ == Notation::HoursMinutesSeconds)) {
      spelling = Sexagesimal;
    }
    Seen& seen = seen_[static_cast<std::size_t>(spelling)];
    if (seen.count++ == 0) seen = {1, line, std::string(text)};
    return spelling;
  }

  const Seen& operator[](Spelling spelling) const {
    return seen_[static_cast<std::size_t>(spelling)];
  }
  std::int64_t count(std::same_as<Spelling> auto... spellings) const {
    return ((*this)[spellings].count + ...);
  }
  bool has(std::same_as<Spelling> auto... spellings) const { return count(spellings...) > 0; }
  std::int64_t numbers() const {
    return count(Integer, LongInteger, Identifier, HugeInteger, ZeroPadded, Point, PointOrGroup,
                 Comma, CommaOrGroup);
  }
  bool has_decimals_with(Spelling plain, Spelling or_group) const {
    return has(plain, or_group) && !has(Text);
  }
  Notation angles() const { return angles_; }

 private:
  Notation angles_;
  std::array<Seen, static_cast<std::size_t>(Text) + 1> seen_;
};

class Surveyor {
 public:
  Surveyor(const Layout& layout, const TableBytes& input)
      : input_(input),
        delimiter_(layout.syntax.delimiter),
        contents_{.columns = layout.columns, .skips = Skips::RowsWithNoValue},
        tallies_(layout.columns.begin(), layout.columns.end()),
        named_width_(tallies_.size()) {
    while (named_width_ > 1 && layout.columns[named_width_ - 1].name.empty()) --named_width_;
    name_columns(contents_.columns);
  }

  void add_row(const RecordReader& records) {
    const std::vector<Field>& fields = records.fields();
    const std::size_t width = std::clamp(fields.size(), named_width_, tallies_.size());
    check_width(records, width);
    for (std::size_t i = 0; i < width; ++i) {
      const std::string_view text = fields[i].text;
      all_quoted_ &= fields[i].quoted;
      if (text.empty() || tallies_[i].add(text, records.line()) != Text) continue;
      if (!is_valid_text(text)) {
        throw Error::in_file("bad-cell"_code, input_.name, records.line(),
                             describe_bad_cell(text, contents_.columns[i]),
                             "save the file as UTF-8");
      }
    }
    ++rows_;
    last_line_ = records.line();
  }

  Contents finish() {
    while (tallies_.size() > named_width_ && is_empty(tallies_.back())) tallies_.pop_back();
    contents_.columns.resize(tallies_.size());
    contents_.notations.resize(tallies_.size());
    refuse_totals();
    has_commas_ = any_column_has(Comma, Comma);
    has_points_ = any_column_has(Point, PointOrGroup);
    for (std::size_t i = 0; i < tallies_.size(); ++i) choose_type(i);
    contents_.row_count = rows_;
    contents_.quoted_empty_is_null = all_quoted_ && tallies_.size() > 1;
    return std::move(contents_);
  }

 private:
  static bool is_empty(const Tally& tally) {
    return tally.numbers() == 0 && !tally.has(Missing, Sexagesimal, Text);
  }

  bool any_column_has(Spelling plain, Spelling or_group) const {
    return std::ranges::any_of(
        tallies_, [&](const Tally& tally) { return tally.has_decimals_with(plain, or_group); });
  }

  void refuse_totals() const {
    static const std::set<std::string> words{"total", "totals", "total:", "grand total", "sum"};
    const Tally::Seen& word = tallies_[0][Text];
    if (word.line == last_line_ && tallies_[0].numbers() > 0 &&
        words.contains(to_lower(word.text))) {
      throw Error::in_file("bad-row"_code, input_.name, word.line, "the last row holds totals",
                           "remove it, or start its line with '# '");
    }
  }

  /// The spelling that keeps a column with numbers in it from being numeric.
  std::optional<Spelling> obstacle(const Tally& tally) const {
    const bool commas_may_be_decimal = delimiter_ == ';' || (delimiter_ != ',' && !has_points_);
    if (tally.has(Text)) return Text;
    if (tally.has(Sexagesimal) && tally.numbers() > 0) return Sexagesimal;
    if (tally.has(Comma, CommaOrGroup) &&
        (!commas_may_be_decimal || tally.has(Point, PointOrGroup))) {
      return tally.has(Comma) ? Comma : CommaOrGroup;
    }
    if (tally.has(Identifier) && tally.has(Point, PointOrGroup, Comma, CommaOrGroup)) {
      return Identifier;
    }
    return std::nullopt;
  }

  void choose_type(std::size_t index) {
    const Tally& tally = tallies_[index];
    Column& column = contents_.columns[index];
    column.type = Type::Double;
    if (const auto spelling = obstacle(tally)) {
      column.type = Type::Text;
      if (*spelling != Text || tally.numbers() + tally.count(Sexagesimal) > tally.count(Text)) {
        input_.warn("numbers-as-text"_code, tally[*spelling].line,
                    fmt::format("column {} is read as text, since it holds {} among its numbers",
                                column.name, quote_cell(tally[*spelling].text)));
      }
    } else if (tally.has(Sexagesimal)) {
      contents_.notations[index] = tally.angles();
      column.unit = "deg";
    } else if (tally.has(Comma, CommaOrGroup)) {
      if (!has_commas_) refuse_ambiguous(column, tally[CommaOrGroup]);
      contents_.notations[index] = Notation::DecimalComma;
    } else if (tally.has(Point, PointOrGroup)) {
      if (has_commas_ && delimiter_ == ';' && !tally.has(Point)) {
        refuse_ambiguous(column, tally[PointOrGroup]);
      }
    } else {
      column.type = type_without_fractions(tally);
    }
  }

  static Type type_without_fractions(const Tally& tally) {
    if (tally.has(ZeroPadded, HugeInteger)) return Type::Text;
    if (tally.has(LongInteger, Identifier)) return Type::BigInt;
    if (tally.has(Integer)) return Type::Integer;
    if (!tally.has(Missing)) return Type::Unknown;
    return equal_ignoring_case(tally[Missing].text, "nan") ? Type::Double : Type::Text;
  }

  [[noreturn]] void refuse_ambiguous(const Column& column, const Tally::Seen& seen) const {
    throw Error::in_file(
        "ambiguous-number"_code, input_.name, seen.line,
        fmt::format("{} in column {} may have decimals or a thousands separator",
                    quote_cell(seen.text), column.name),
        "save the file with decimal points throughout, and no thousands separators");
  }

  const TableBytes& input_;
  char delimiter_;
  Contents contents_;
  std::vector<Tally> tallies_;
  std::size_t named_width_;  ///< Spreadsheets add columns with no name and no values.
  std::int64_t rows_ = 0;
  std::size_t last_line_ = 0;
  bool all_quoted_ = true;
  bool has_commas_ = false;
  bool has_points_ = false;
};

}  // namespace

Contents survey(RecordReader& records, const Layout& layout, const TableBytes& input) {
  Surveyor surveyor(layout, input);
  while (records.next()) {
    if (!records.is_blank()) surveyor.add_row(records);
  }
  return surveyor.finish();
}

void check_width(const RecordReader& records, std::size_t width) {
  std::size_t count = records.fields().size();
  while (count > width && records.fields()[count - 1].text.empty()) --count;
  if (count == width) return;
  throw Error::in_file(
      "bad-row"_code, records.name(), records.line(),
      fmt::format("the row that starts {} has {} field{}, but the header has {}",
                  quote_cell(records.fields()[0].text), count, count == 1 ? "" : "s", width),
      count > width ? "put a field in double quotes if it holds the delimiter" : "");
}

}  // namespace adql::text_table
