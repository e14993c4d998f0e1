#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/tables/common/angles.h"

namespace adql::text_table {

enum class Spelling {
  Missing,               ///< "n/a"
  Integer,               ///< Fits 32 bits.
  LongInteger,           ///< Fits a double.
  Identifier,            ///< Fits 64 bits, but a double would round it.
  Unsigned,              ///< Fits 64 bits only with no sign.
  HugeInteger,           ///< Too large for 64 bits.
  ZeroPadded,            ///< "007"
  Point,                 ///< "1.5", "1e3"
  PointOrGroup,          ///< "1.500", which is 1500 where decimals follow a comma.
  Comma,                 ///< "1,5"
  CommaOrGroup,          ///< "1,500"
  CommaGroups,           ///< "1,234,567", which may also be a list.
  CommaGroupsThenPoint,  ///< "1,234.5"
  PointGroups,           ///< "1.234.567"
  PointGroupsThenComma,  ///< "1.234,5"
  Sexagesimal,
  TooManyHours,  ///< "150:30:00" as a right ascension.
  Text,
};

/// How often a column's cells are spelt each way, with the first example of each.
class ColumnStatistics {
 public:
  struct Occurrences {
    std::int64_t count = 0;
    std::size_t line = 0;
    std::string text;
  };

  explicit ColumnStatistics(const Column& column)
      : heading_(angle_heading(column)), is_all_packed_(heading_.is_coordinate) {}

  /// `text` is not empty.
  Spelling add(std::string_view text, std::size_t line);
  /// Adds the cells of a later part of the file, before which there are `lines`.
  void add(const ColumnStatistics& later, std::size_t lines);

  const Occurrences& operator[](Spelling spelling) const {
    return seen_[static_cast<std::size_t>(spelling)];
  }
  std::int64_t count(std::same_as<Spelling> auto... spellings) const {
    return ((*this)[spellings].count + ...);
  }
  bool has(std::same_as<Spelling> auto... spellings) const { return count(spellings...) > 0; }
  /// The cells that are numbers in decimal.
  std::int64_t numbers() const;
  /// The cells that are not missing.
  std::int64_t values() const;
  bool is_empty() const { return values() == 0 && !has(Spelling::Missing); }

  const AngleHeading& heading() const { return heading_; }
  /// Whether every number is an angle such as "004244.3".
  bool is_all_packed() const { return is_all_packed_ && numbers() > 0; }
  /// Whether every missing value is written alike.
  bool has_one_missing_word() const { return has_one_missing_word_; }

  /// Whether every value has the same length.
  bool has_one_width() const { return has_one_width_; }

 private:
  Spelling spelling_of_angle(std::string_view text) const;

  AngleHeading heading_;
  bool is_all_packed_;
  bool has_one_missing_word_ = true;
  bool has_one_width_ = true;
  std::size_t width_ = 0;
  std::array<Occurrences, static_cast<std::size_t>(Spelling::Text) + 1> seen_;
};

}  // namespace adql::text_table
