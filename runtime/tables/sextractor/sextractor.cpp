#include "runtime/tables/sextractor/sextractor.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/text.h"
#include "runtime/tables/common/angles.h"
#include "runtime/tables/text/rows.h"

namespace adql::text_table {
namespace {

constexpr std::int64_t most_columns = 10'000;

/// `rest` is what follows the name: "Windowed right ascension (J2000)   [deg]".
Column described_column(std::string_view name, std::string_view rest) {
  Column column{.name = std::string(name)};
  if (const std::size_t bracket = rest.rfind('['); rest.ends_with(']') && bracket < rest.size()) {
    column.unit = rest.substr(bracket + 1, rest.size() - bracket - 2);
    rest = rest.substr(0, bracket);
  }
  column.description = trim(rest);
  const bool is_ra = name.starts_with("ALPHA");
  if ((is_ra || name.starts_with("DELTA")) &&
      (name.ends_with("_J2000") || name.ends_with("_B1950"))) {
    column.ucd = is_ra ? "pos.eq.ra" : "pos.eq.dec";
    if (name.ends_with("1950")) column.frame = "FK4";
  }
  return column;
}

}  // namespace

std::unique_ptr<TableReader> read_sextractor(DiskFile& file, const TableBytes& input) {
  std::map<std::size_t, Column> described;  // By place, counted from 0.
  bool has_other_comments = false;
  std::size_t width = 0;
  RecordReader lines(file.source(), input.name, {.splits = false});
  while (width == 0 && lines.next()) {
    const std::string_view line = trim(lines.fields()[0].text);
    const bool is_comment = line.starts_with('#');
    const auto words = split_words(line.substr(is_comment ? 1 : 0), " \t");
    const std::int64_t number = words.size() > 1 ? parse_integer(words[0]).value_or(0) : 0;
    const std::int64_t last =
        described.empty() ? 0 : static_cast<std::int64_t>(described.rbegin()->first) + 1;
    if (!is_comment) {
      if (!words.empty() && std::ranges::none_of(words, looks_numeric)) return nullptr;
      width = words.size();
    } else if (number > last && number < most_columns && !looks_numeric(words[1]) &&
               is_valid_text(line)) {
      described[static_cast<std::size_t>(number) - 1] =
          described_column(words[1], {words[1].end(), line.end()});
    } else {
      has_other_comments |= !words.empty();
    }
  }
  if (!described.contains(0) || std::cmp_greater(width, most_columns) ||
      (has_other_comments && described.size() == 1))
    return nullptr;

  // A vector, such as MAG_APER, is described once and goes on until the next column.
  Layout layout{.syntax = {.delimiter = ' ', .is_comment = [](auto) { return true; }}};
  for (std::size_t i = 0; i < std::max(width, described.rbegin()->first + 1); ++i) {
    const auto& [first, column] = *std::prev(described.upper_bound(i));
    layout.columns.push_back(column);
    if (i > first) layout.columns.back().name += fmt::format("_{}", i - first);
  }
  return read_untyped(file, layout, input);
}

}  // namespace adql::text_table
