#include <algorithm>
#include <functional>
#include <set>
#include <utility>

#include "base/text.h"
#include "runtime/tables/common/angles.h"
#include "runtime/tables/csv/layout.h"
#include "schema/units.h"

namespace adql::text_table {
namespace {

/// Titles and groups of columns leave cells empty, so the header is the first record that has
/// something for each column. If that is plainly a row, it is the first that is mostly filled.
Records from_first_full(const Sample& sample) {
  const Records records = sample.records;
  std::set<std::size_t> used;
  for (const SampledRecord& record : records) {
    // The first column goes unnamed when it is a data frame's index.
    for (std::size_t i = 1; i < std::min(sample.width, record.cells.size()); ++i) {
      if (!record.cells[i].empty()) used.insert(i);
    }
  }
  const auto is_full = [&](const SampledRecord& record) {
    return std::ranges::none_of(used, [&](std::size_t i) { return record.cell(i).empty(); });
  };
  const auto is_wide = [&](const SampledRecord& record) {
    return 2 * (record.cells.size() - std::ranges::count(record.cells, "")) > sample.width;
  };

  auto header = std::ranges::find_if(records, is_full);
  if (header == records.end() || header->has_bare_number || !has_numbers({header, records.end()})) {
    header = std::ranges::find_if(records, is_wide);
  }
  return header == records.end() ? records : Records(header, records.end());
}

/// A title may happen to have as many fields as the table. The header is then set apart from it,
/// and has a word above each number of the first row; and nothing in the title is like a row.
Records past_wide_title(Records records) {
  constexpr std::size_t most_lines = 10;
  for (std::size_t i = 1; i + 1 < std::min(records.size(), most_lines); ++i) {
    const SampledRecord& header = records[i];
    const SampledRecord& row = records[i + 1];
    if (header.has_bare_number || !row.has_bare_number || row.follows_gap) continue;
    const auto is_above_each_number = [&](const SampledRecord& record, const auto& test) {
      for (std::size_t column = 0; column < row.cells.size(); ++column) {
        if (looks_numeric(row.cells[column]) && !test(record.cell(column))) return false;
      }
      return true;
    };
    const auto is_row = [&](auto& record) { return is_above_each_number(record, looks_numeric); };
    const bool is_apart = header.follows_gap || records[0].has_bare_number ||
                          (records[i - 1].is_spaced && !header.is_spaced);
    const bool holds_units = header.cells.size() > 1 && are_units(header.cells, row);
    const bool is_header = is_apart && !is_rule(header) && !holds_units &&
                           is_above_each_number(header, std::not_fn(is_missing_number)) &&
                           std::ranges::none_of(records.first(i), is_row);
    return is_header ? records.subspan(i) : records;
  }
  return records;
}

/// Between blanks, a title shows only by having another number of words than the table.
Records past_title_of_words(const Sample& sample) {
  const Records records = sample.records;
  const auto first =
      std::ranges::find(records, sample.width, [](auto& r) { return r.cells.size(); });
  const bool is_header = first != records.end() && !first->has_bare_number && !is_rule(*first);
  return is_header ? Records(first, records.end()) : records;
}

/// Empty if its quotes make no sense.
std::vector<std::string> cells_in_comment(const std::string& comment, char delimiter) {
  std::vector<std::string> cells;
  try {
    RecordReader reader(string_source(comment), {}, {delimiter});
    if (!reader.next()) return {};
    for (const Field& field : reader.fields()) cells.emplace_back(field.text);
  } catch (const Error&) {
    return {};
  }
  return cells;
}

/// NumPy and TOPCAT write the header as a comment. Units or a rule may follow it.
void take_header_from_comments(const SampledRecord& first, Candidate& found) {
  const std::vector<std::string>& comments = first.comments_above;
  for (auto comment = comments.rbegin(); comment != comments.rend(); ++comment) {
    if (comment->find_first_not_of("-=#,;| \t") == std::string::npos) continue;
    std::vector<std::string> cells = cells_in_comment(*comment, found.sample.delimiter);
    if (cells.size() != first.cells.size() || std::ranges::any_of(cells, looks_numeric)) return;
    found.units = std::exchange(found.names, std::move(cells));
    if (!found.units.empty() || !are_units(found.names, first)) return;
  }
}

/// With no number to tell a header from a row, only a lone comment such as "#name,kind" is taken
/// for the header. "# note" is not, nor is "#note, more" above "name,kind".
bool may_have_commented_header(Records table, char delimiter) {
  const SampledRecord& first = table.front();
  if (first.has_bare_number) return true;
  if (has_numbers(table) || std::ranges::any_of(table, is_rule) || first.cells.size() == 1 ||
      first.comments_above.size() != 1)
    return false;
  const std::string& comment = first.comments_above[0];
  const bool is_spaced = comment.find(std::string{delimiter, ' '}) != std::string::npos;
  return delimiter == ' ' || !(comment.starts_with(' ') || (is_spaced && !first.is_spaced));
}

/// True if the first record has its numbers in the same columns as the records below it.
bool starts_with_row(Records table) {
  for (std::size_t i = 0; i < table[0].cells.size(); ++i) {
    const auto is_number = [&](auto& row) { return looks_numeric(row.cell(i)); };
    const auto is_word = [&](auto& row) {
      return !is_number(row) && !is_missing_number(row.cell(i)) && !is_marked_number(row.cell(i));
    };
    const bool are_numbers = std::ranges::any_of(table.subspan(1), is_number);
    const bool are_words = std::ranges::any_of(table.subspan(1), is_word);
    if (are_numbers != are_words && (are_numbers ? is_word(table[0]) : is_number(table[0])))
      return false;
  }
  return true;
}

/// True if, above each column of numbers, the first record has a limit or a word for NULL. It is
/// then more likely a row than the header, though it has no plain number.
bool stands_in_for_numbers(Records table) {
  const SampledRecord& first = table[0];
  if (first.has_quotes || is_rule(first)) return false;
  bool has_any = false;
  for (std::size_t i = 0; i < first.cells.size(); ++i) {
    const auto is_number = [&](auto& row) { return looks_numeric(row.cell(i)); };
    if (std::ranges::none_of(table.subspan(1), is_number)) continue;
    const std::string& cell = first.cells[i];
    const bool is_null = !cell.empty() && is_missing_number(cell) && cell != "Na";  // Sodium.
    if (!is_null && !is_marked_number(cell)) return false;
    has_any = true;
  }
  return has_any;
}

}  // namespace

bool has_numbers(Records records) {
  return std::ranges::any_of(records, &SampledRecord::has_bare_number);
}

bool is_dashes(std::string_view text) {
  return text.find_first_not_of("-:") == std::string_view::npos;
}

bool is_rule(const SampledRecord& record) {
  return std::ranges::all_of(record.cells, is_dashes) &&
         std::ranges::any_of(record.cells, [](const auto& cell) { return cell.size() > 2; });
}

std::string unit_in(std::string_view cell) {
  const bool is_bracketed = (cell.starts_with('(') && cell.ends_with(')')) ||
                            (cell.starts_with('[') && cell.ends_with(']'));
  if (is_bracketed) cell = cell.substr(1, cell.size() - 2);
  return is_dashes(cell) ? "" : std::string(cell);
}

bool are_units(const std::vector<std::string>& cells, const SampledRecord& below) {
  bool is_above_number = false;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const std::string unit = unit_in(cells[i]);
    if (unit.empty()) continue;
    if (!is_known_unit(unit) && unit.find(":m") == std::string::npos) return false;
    is_above_number |= looks_numeric(below.cell(i));
  }
  return is_above_number;
}

Candidate find_header(Sample sample) {
  Candidate found{std::move(sample)};
  if (found.sample.records.empty()) return found;
  const bool has_blanks = found.sample.delimiter == ' ';
  const Records table = has_blanks ? past_title_of_words(found.sample)
                                   : past_wide_title(from_first_full(found.sample));
  found.title_size = found.sample.records.size() - table.size();
  if (may_have_commented_header(table, found.sample.delimiter))
    take_header_from_comments(table[0], found);
  if (!found.names.empty()) return found;
  found.has_header_record = !table[0].has_bare_number && !stands_in_for_numbers(table);
  if (found.has_header_record) {
    found.names = table[0].cells;
  } else if (has_blanks && starts_with_row(table)) {
    found.names.resize(table[0].cells.size());
  }
  return found;
}

}  // namespace adql::text_table
