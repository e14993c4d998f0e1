#include "runtime/tables/csv/layout.h"

#include <algorithm>
#include <functional>

#include "base/text.h"
#include "runtime/tables/common/angles.h"
#include "schema/units.h"

namespace adql::text_table {
namespace {

/// VizieR has a row of units and then a rule. In such a row, a dash may stand for no unit.
bool starts_with_units(Records rows) {
  if (rows.size() < 2 || rows[0].has_bare_number) return false;
  const bool says_none = std::ranges::all_of(rows[0].cells, is_dashes) && !is_rule(rows[0]);
  if (says_none && rows[1].has_bare_number) return true;
  if (rows[0].cells.size() > 1) return is_rule(rows[1]) || are_units(rows[0].cells, rows[1]);
  return is_rule(rows[1]) && is_known_unit(unit_in(rows[0].cell(0)));
}

/// A title may hold a number, as "Rows,3" does, but does not start with one or hold several.
bool is_like_row(const SampledRecord& record) {
  const auto filled = std::ssize(record.cells) - std::ranges::count(record.cells, "");
  return filled > 1 &&
         (looks_numeric(record.cells[0]) || std::ranges::count_if(record.cells, looks_numeric) > 1);
}

/// Below its header, an RDB table says which columns are numbers and which strings: "N", "12S".
bool is_rdb_type(const std::string& cell) {
  return cell.find_first_not_of("0123456789") == cell.size() - 1 &&
         (cell.ends_with('N') || cell.ends_with('S'));
}

/// Skipping a title must lose no rows, and a title must not pass for the header.
void refuse_doubtful_header(const Candidate& found, const std::string& name) {
  const auto refuse = [&](const SampledRecord& record, const char* problem) {
    throw Error::in_file("bad-table"_code, name, record.start.line, problem,
                         "keep one table in the file, and start each line of a title with '# '");
  };
  const Records above = found.title();
  const auto row = std::ranges::find_if(above, is_like_row);
  if (row != above.end() && found.sample.delimiter != ' ')
    refuse(*row, "this looks like a row, but is above the line that looks like the header");
  if (found.sample.width > 1 && found.table().size() > 2 && !has_numbers(found.table()) &&
      found.table()[1].follows_empty_line && !found.table()[2].follows_empty_line) {
    refuse(found.table()[0],
           "this line stands apart from the rest, so it may be a title or the header");
  }
}

void refuse_unreadable(const Candidate& found, const std::string& name) {
  if (found.table().empty() && found.sample.error) throw Error(found.sample.error->diagnostic());
  if (found.table().empty()) {
    throw Error::in_file("bad-table"_code, name, 0, "the file is empty: it has not even a header");
  }
  if (!found.names.empty()) return;
  const bool may_be_one_column =
      found.sample.delimiter == ',' && found.sample.width == 2 && found.title_size > 0;
  throw Error::in_file("no-header"_code, name, found.table().front().start.line,
                       "the first row holds numbers, where the names of the columns should be",
                       may_be_one_column
                           ? "add a header; if this is one column, write its decimals with points"
                           : "add a header; if these are the names, put them in double quotes");
}

/// Says which lines that start with '#' are certainly comments. Where the first column is text,
/// "#12,3.5" may be a row.
std::function<bool(std::string_view)> comment_rule(const Candidate& found, Records rows,
                                                   bool is_ruled) {
  const bool may_be_row =
      !is_ruled && found.sample.delimiter != ' ' &&
      std::ranges::none_of(rows, [](const auto& row) { return looks_numeric(row.cell(0)); });
  return [may_be_row, delimiter = found.sample.delimiter, width = found.sample.width](auto line) {
    const auto fields = static_cast<std::size_t>(std::ranges::count(line, delimiter)) + 1;
    return !may_be_row || line == "#" || line.starts_with("# ") || fields < width;
  };
}

}  // namespace

Layout find_layout(DiskFile& file, const TableBytes& input) {
  const Candidate found = choose_delimiter(file, input.name);
  refuse_unreadable(found, input.name);
  const std::size_t line = found.table().front().start.line;
  refuse_doubtful_header(found, input.name);
  if (!found.title().empty() && !found.title().back().cell(0).starts_with("sep=")) {
    input.warn_of_title(line);
  }

  Layout layout{.syntax = {found.sample.delimiter},
                .data = found.table().front().start,
                .is_marked_overflow = found.sample.is_marked_overflow};
  Records rows = found.table();
  const auto take_row = [&] {
    layout.data = rows.front().end;
    rows = rows.subspan(1);
  };
  if (found.has_header_record) take_row();
  const bool has_tabs = found.sample.delimiter == '\t';
  if (has_tabs && !rows.empty() && std::ranges::all_of(rows[0].cells, is_rdb_type)) take_row();
  if (has_tabs) layout.syntax.closing_line = "[EOD]";  // Starbase and GAIA's tables end so.
  std::vector<std::string> units = found.units;
  if (starts_with_units(rows)) {
    units = rows.front().cells;
    take_row();
  }
  const bool is_ruled =
      !rows.empty() && (found.sample.width > 1 || !units.empty()) && is_rule(rows[0]);
  if (is_ruled) take_row();
  layout.syntax.is_comment = comment_rule(found, rows, is_ruled);
  layout.may_have_null_rows = (has_tabs || found.sample.delimiter == ',') && line == 1 && !is_ruled;

  units.resize(found.names.size());
  for (std::size_t i = 0; i < found.names.size(); ++i) {
    if (!is_valid_text(found.names[i]) || !is_valid_text(units[i])) {
      throw Error::in_file("bad-table"_code, input.name, line, "the header is not UTF-8");
    }
    layout.columns.push_back(
        {.name = std::string(trim(found.names[i])), .unit = unit_in(units[i])});
  }
  return layout;
}

}  // namespace adql::text_table
