#include "runtime/tables/common/format.h"

#include <fmt/core.h>

#include <map>
#include <numeric>
#include <set>

#include "base/text.h"
#include "runtime/tables/common/angles.h"
#include "schema/match_metadata.h"

namespace adql {

void TableBytes::warn(Code code, std::size_t line, std::string message, std::string hint) const {
  if (!options.warn) return;
  Diagnostic warning =
      Error::in_file(code, name, line, std::move(message), std::move(hint)).diagnostic();
  warning.severity = Severity::Warning;
  options.warn(warning);
}

void TableBytes::warn_of_title(std::size_t header_line) const {
  warn("skipped-title"_code, header_line,
       "this line is taken for the header, and what is above it for a title");
}

void TableBytes::report_other_table(std::size_t line, bool has_same_columns) const {
  if (!options.part.empty()) return;
  if (has_same_columns) {
    throw Error::in_file(
        "several-tables"_code, name, line, "the file holds several tables with the same columns",
        "join them into one table, or choose one of a FITS file or a VOTable as FILE#2");
  }
  warn("several-tables"_code, line, "only the file's first table is read");
}

bool TableBytes::is_chosen(std::size_t number, std::string_view table_name) const {
  return options.part.empty() || options.part == std::to_string(number) ||
         equal_ignoring_case(options.part, table_name);
}

void TableBytes::refuse_part(const std::vector<std::string>& tables) const {
  throw Error::in_file("no-such-table"_code, name, 0,
                       fmt::format("the file has no table #{}", options.part),
                       tables.empty() ? "" : "its tables are " + join(tables, ", "));
}

void TableBytes::refuse_truncated() const {
  if (options.allow_truncated) return;
  throw Error::in_file("truncated-table"_code, name, 0,
                       "the table is marked OVERFLOW: its service left rows out",
                       "fetch it again with a higher MAXREC, or accept it with --allow-truncated");
}

void name_columns(std::vector<Column>& columns) {
  std::set<std::string> taken;
  std::vector<std::size_t> to_name;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].name.empty() || !taken.insert(columns[i].name).second) to_name.push_back(i);
  }
  std::map<std::string, int> repeats;
  for (const std::size_t i : to_name) {
    std::string& name = columns[i].name;
    const std::string stem = name.empty() ? fmt::format("col{}", i + 1) : name;
    name = stem;
    while (!taken.insert(name).second) name = fmt::format("{}_{}", stem, ++repeats[stem] + 1);
  }
}

void locate_table(Table& table, const std::string& file_frame) {
  name_columns(table.columns);
  // A position may still be sexagesimal text, which inspect_text_columns() will make degrees.
  Table numeric = table;
  for (Column& column : numeric.columns) {
    if (column.type == Type::Text && angle_heading(column).is_coordinate)
      column.type = Type::Double;
  }
  discover_match_metadata(table);
  discover_match_metadata(numeric);
  const MatchMetadata& match = table.match.lon.empty() ? numeric.match : table.match;
  if (file_frame.empty() || match.frame == "GALACTIC" || match.frame == "ECLIPTIC") return;
  // A catalogue for B1950 often has positions for J2000 added.
  const std::string lon = to_lower(match.lon);
  if (file_frame.starts_with("FK4") && (lon.ends_with("2000") || lon.ends_with("icrs"))) return;
  for (Column& column : table.columns) {
    const bool is_position = column.name == match.lon || column.name == match.lat;
    if (is_position && column.frame.empty()) column.frame = file_frame;
  }
  discover_match_metadata(table);
}

std::vector<std::size_t> all_columns(const Table& table) {
  std::vector<std::size_t> places(table.columns.size());
  std::iota(places.begin(), places.end(), 0);
  return places;
}

std::vector<char> wanted_flags(const std::vector<std::size_t>& columns, std::size_t width) {
  std::vector<char> flags(width);
  for (const std::size_t column : columns) flags.at(column) = 1;
  return flags;
}

}  // namespace adql
