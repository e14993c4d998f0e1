#include "runtime/tables/text/type_inference.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/text.h"

namespace adql::text_table {
namespace {

/// The first of `spellings` that the column has.
std::optional<Spelling> first_of(const ColumnStatistics& cells,
                                 std::initializer_list<Spelling> spellings) {
  const auto* found = std::ranges::find_if(spellings, [&](Spelling s) { return cells.has(s); });
  return found == spellings.end() ? std::nullopt : std::optional(*found);
}

/// Looks at all the columns first, since one with "1,234.5" shows what "1,500" means in another.
class TypeInference {
  using enum Spelling;

 public:
  TypeInference(std::span<const ColumnStatistics> statistics, char delimiter,
                const TableBytes& input)
      : input_(input), delimiter_(delimiter) {
    bool has_points = false;
    bool has_comma_in_coordinate = false;
    for (const ColumnStatistics& cells : statistics) {
      if (cells.has(Text)) continue;
      groups_by_commas_ |= cells.has(CommaGroupsThenPoint);
      groups_by_points_ |= cells.has(PointGroupsThenComma);
      has_points |= cells.has(Point, PointOrGroup);
      has_decimal_commas_ |= cells.has(Comma, PointGroupsThenComma);
      // A comma in a coordinate is decimal, since no angle is in the thousands or is a list.
      has_comma_in_coordinate |= cells.heading().is_coordinate && cells.has(Comma, CommaOrGroup);
    }
    has_decimal_commas_ |= has_comma_in_coordinate;
    commas_may_be_decimal_ = delimiter == ';' || groups_by_points_ ||
                             (!has_points && (delimiter != ',' || has_comma_in_coordinate));
  }

  void infer(const ColumnStatistics& cells, Column& column, CellFormat& format) const {
    column.type = Type::Double;
    if (const auto spelling = non_numeric_spelling(cells)) {
      column.type = Type::Text;
      if (is_meant_as_numbers(cells, *spelling)) {
        mark_stray_text(cells, *spelling, column);
        warn_of_text(cells, *spelling, column);
      }
    } else if (cells.has(Sexagesimal, TooManyHours) || cells.is_all_packed()) {
      format.notation =
          cells.has(TooManyHours) ? Notation::DegreesMinutesSeconds : cells.heading().notation;
      column.unit = "deg";
    } else if (is_grouped_by_commas(cells)) {
      format.notation = Notation::CommaGroups;
      if (!cells.has(Point, PointOrGroup, CommaGroupsThenPoint)) column.type = Type::BigInt;
    } else if (is_grouped_by_points(cells)) {
      format.notation = Notation::DecimalComma;
      if (!cells.has(Comma, CommaOrGroup, PointGroupsThenComma)) column.type = Type::BigInt;
    } else if (cells.has(Comma, CommaOrGroup)) {
      if (!has_decimal_commas_) refuse_ambiguous(column, cells[CommaOrGroup]);
      format.notation = Notation::DecimalComma;
    } else if (cells.has(Point, PointOrGroup)) {
      if (has_decimal_commas_ && delimiter_ == ';' && !cells.has(Point)) {
        refuse_ambiguous(column, cells[PointOrGroup]);
      }
    } else if (cells.numbers() > 0) {
      column.type = type_of_integers(cells);
      // Digits of one length sort as their numbers do.
      if (column.type == Type::Text && !cells.has_one_width()) {
        mark_stray_text(cells, cells.has(ZeroPadded) ? ZeroPadded : HugeInteger, column);
      }
    } else {
      infer_from_no_values(cells, column, format);
    }
  }

 private:
  bool is_grouped_by_commas(const ColumnStatistics& cells) const {
    return groups_by_commas_ && !has_decimal_commas_ && !cells.has(PointGroups) &&
           cells.has(CommaOrGroup, CommaGroups, CommaGroupsThenPoint);
  }

  bool is_grouped_by_points(const ColumnStatistics& cells) const {
    return groups_by_points_ && !groups_by_commas_ && !cells.has(Point, CommaGroups) &&
           cells.has(PointOrGroup, PointGroups, PointGroupsThenComma);
  }

  /// The spelling that keeps a column with numbers in it from being numeric.
  std::optional<Spelling> non_numeric_spelling(const ColumnStatistics& cells) const {
    if (cells.has(Text)) return Text;
    if (cells.has(Sexagesimal) && cells.has(TooManyHours)) return TooManyHours;
    if (cells.has(Sexagesimal, TooManyHours) && cells.numbers() > 0) {
      return first_of(cells, {Sexagesimal, TooManyHours});
    }
    if (cells.has(Identifier, Unsigned) && cells.has(Point, PointOrGroup, Comma, CommaOrGroup,
                                                     CommaGroupsThenPoint, PointGroupsThenComma)) {
      return first_of(cells, {Identifier, Unsigned});
    }
    if (is_grouped_by_commas(cells) || is_grouped_by_points(cells)) return std::nullopt;
    if (const auto groups = first_of(
            cells, {CommaGroupsThenPoint, PointGroupsThenComma, CommaGroups, PointGroups})) {
      return groups;
    }
    if (commas_may_be_decimal_ && !cells.has(Point, PointOrGroup)) return std::nullopt;
    return first_of(cells, {Comma, CommaOrGroup});
  }

  /// False for a column of names or flags, of which a few happen to be numbers.
  static bool is_meant_as_numbers(const ColumnStatistics& cells, Spelling spelling) {
    const ColumnStatistics::Occurrences& seen = cells[spelling];
    const auto has = [&](int (*is_kind)(int)) {
      return std::ranges::any_of(seen.text, [&](unsigned char c) { return is_kind(c) != 0; });
    };
    const std::int64_t numbers = cells.numbers() + cells.count(Sexagesimal);
    return spelling != Text || numbers >= seen.count || (numbers > 0 && !has(isalpha)) ||
           (cells.has(Point, PointOrGroup) && 10 * numbers >= seen.count) ||
           (cells.heading().is_coordinate && has(isdigit));
  }

  void mark_stray_text(const ColumnStatistics& cells, Spelling spelling, Column& column) const {
    const std::int64_t whole =
        cells.count(Integer, LongInteger, Identifier, Unsigned, HugeInteger, ZeroPadded);
    column.stray_text = std::make_shared<StrayText>(
        StrayText{.text = cells[spelling].text,
                  .place = fmt::format("{}:{}", input_.name, cells[spelling].line),
                  .has_unique_spellings = whole + cells.count(Text) == cells.values()});
  }

  void warn_of_text(const ColumnStatistics& cells, Spelling spelling, const Column& column) const {
    const ColumnStatistics::Occurrences& seen = cells[spelling];
    const std::int64_t numbers = cells.numbers() + cells.count(Sexagesimal);
    input_.warn("numbers-as-text"_code, seen.line,
                fmt::format("column {} is read as text, since it holds {}{}", column.name,
                            quote_cell(seen.text), numbers > 0 ? " among its numbers" : ""),
                spelling == TooManyHours
                    ? "that is over 24 hours; if the column is in degrees, end its name with _deg"
                    : "");
  }

  static Type type_of_integers(const ColumnStatistics& cells) {
    // A declination of "-05" is no identifier.
    const bool is_padded_angle = cells.heading().is_coordinate && cells[ZeroPadded].text.size() < 5;
    if (cells.has(HugeInteger) || (cells.has(ZeroPadded) && !is_padded_angle)) return Type::Text;
    if (cells.has(Unsigned)) return Type::HugeInt;
    return cells.has(LongInteger, Identifier) ? Type::BigInt : Type::Integer;
  }

  /// For a column of nothing but missing words. "NaN" and "null" are NULL; "NA" may be sodium.
  static void infer_from_no_values(const ColumnStatistics& cells, Column& column,
                                   CellFormat& format) {
    const std::string word = to_lower(cells[Missing].text);
    if (word == "nan") return;
    const bool is_all_null =
        cells.has_one_missing_word() && (word.empty() || word == "null" || word == "\\n");
    column.type = is_all_null ? Type::Unknown : Type::Text;
    column.holds_only_null = is_all_null;
    if (is_all_null) format.null = cells[Missing].text;
  }

  [[noreturn]] void refuse_ambiguous(const Column& column,
                                     const ColumnStatistics::Occurrences& seen) const {
    throw Error::in_file(
        "ambiguous-number"_code, input_.name, seen.line,
        fmt::format("{} in column {} may have decimals or a thousands separator",
                    quote_cell(seen.text), column.name),
        "save the file with decimal points throughout, and no thousands separators");
  }

  const TableBytes& input_;
  char delimiter_;
  bool has_decimal_commas_ = false;
  bool commas_may_be_decimal_ = false;
  bool groups_by_commas_ = false;
  bool groups_by_points_ = false;
};

}  // namespace

void infer_types(std::span<const ColumnStatistics> statistics, char delimiter,
                 const TableBytes& input, TextSchema& schema) {
  const TypeInference inference(statistics, delimiter, input);
  schema.formats.resize(statistics.size());
  for (std::size_t i = 0; i < statistics.size(); ++i) {
    inference.infer(statistics[i], schema.columns[i], schema.formats[i]);
  }
}

}  // namespace adql::text_table
