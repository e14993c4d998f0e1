#include "runtime/tables/csv/layout.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "base/text.h"
#include "runtime/tables/common/angles.h"
#include "runtime/tables/common/cells.h"
#include "runtime/tables/csv/sample.h"
#include "schema/units.h"

namespace adql::text_table {
namespace {

using Records = std::span<const SampledRecord>;

bool has_numbers(Records records) {
  return std::ranges::any_of(records, &SampledRecord::has_bare_number);
}

bool is_dashes(std::string_view text) {
  return text.find_first_not_of("-:") == std::string_view::npos;
}

/// One or two dashes are how a missing value is written.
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

/// Whether the cells are nothing but units, and one is above a number.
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

/// VizieR rules its units off from the rows. A dash may stand for no unit.
bool starts_with_units(Records rows) {
  if (rows.size() < 2 || rows[0].has_bare_number) return false;
  const bool says_none = std::ranges::all_of(rows[0].cells, is_dashes) && !is_rule(rows[0]);
  if (says_none && rows[1].has_bare_number) return true;
  if (rows[0].cells.size() > 1) return is_rule(rows[1]) || are_units(rows[0].cells, rows[1]);
  return is_rule(rows[1]) && is_known_unit(unit_in(rows[0].cell(0)));
}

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
  return first == records.end() || first->has_bare_number ? records : Records(first, records.end());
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

/// Two words that are far likelier to name one column than two.
bool names_one_column(const std::vector<std::string>& words) {
  static const std::set<std::string> things{"object", "source", "star", "target", "galaxy", "file"};
  static const std::set<std::string> labels{"name", "names", "id"};
  return words.size() == 2 && things.contains(to_lower(words[0])) &&
         labels.contains(to_lower(words[1]));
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

/// A file as it reads with one delimiter.
class Candidate {
 public:
  explicit Candidate(Sample sample) : sample_(std::move(sample)) {
    if (sample_.records.empty()) return;
    table_ = sample_.delimiter == ' ' ? past_title_of_words(sample_)
                                      : past_wide_title(from_first_full(sample_));
    const SampledRecord& first = table_.front();
    // With no number to tell a row by, only a lone "#name,kind" is a header.
    const bool may_be_row =
        !has_numbers(table_) && std::ranges::none_of(table_, is_rule) && first.cells.size() > 1 &&
        first.comments_above.size() == 1 &&
        (sample_.delimiter == ' ' || !reads_as_prose(first.comments_above[0], first));
    if (first.has_bare_number || may_be_row) take_header_from_comments(first);
    if (!first.has_bare_number && names_.empty()) {
      names_ = first.cells;
      has_header_record_ = true;
    }
    if (names_.empty() && sample_.delimiter == ' ' && starts_with_row())
      names_.resize(sample_.width);
  }
  Candidate(Candidate&&) = default;  // A copy would point into the original's records.
  Candidate& operator=(Candidate&&) = default;

  /// The candidate that splits the most rows evenly wins. Decimal commas may split them as evenly
  /// as the delimiter does, but then fewer fields are numbers.
  auto score() const {
    const auto fitting = std::ranges::count_if(
        table_, [&](const SampledRecord& record) { return record.cells.size() == sample_.width; });
    const auto evenness = fitting - 3 * (std::ssize(table_) - fitting);
    const auto numbers =
        table_.empty() ? 0 : std::ranges::count_if(table_.back().cells, looks_numeric);
    const double numeric = static_cast<double>(numbers) / static_cast<double>(sample_.width);
    return sample_.width > 1 ? std::tuple(true, evenness, !names_.empty(), numeric)
                             : std::tuple(false, std::ptrdiff_t{0}, false, 0.0);
  }

  /// For the candidate that blanks split: whether it is better than the best of the others.
  bool is_better_than(const Candidate& other) const {
    if (names_.size() != sample_.width || table_.empty()) return false;
    const bool is_headerless = names_[0].empty() && !has_header_record_;
    const char delimiter = other.sample_.delimiter;
    if (other.sample_.width > 1) {
      const auto has_delimiter = [&](auto& name) {
        return name.find(delimiter) != std::string::npos;
      };
      const auto ends_field = [&](auto& cell) { return cell.ends_with(delimiter); };
      return is_even() && title().empty() && is_plainly_numeric(table_.back()) &&
             std::ranges::none_of(table_.back().cells, ends_field) &&
             (is_headerless ? !has_numbers(other.table_)
                            : std::ranges::none_of(names_, has_delimiter));
    }
    if (is_headerless) return true;
    if (sample_.width == 1 || names_one_column(names_)) return false;
    if (!title().empty()) return std::ranges::count_if(table_.back().cells, looks_numeric) > 1;
    return is_plainly_numeric(table_.back()) ||
           (is_even() && (has_numbers(table_) || !has_header_record_));
  }

  /// A lone column whose name has blanks may be a table that was not understood.
  void refuse_unsplit(const Candidate& by_blanks, const std::string& name) const {
    if (sample_.width > 1 || !has_header_record_) return;
    const Records all = by_blanks.sample_.records;
    const auto header =
        std::ranges::find(all, table_[0].start.line, [](auto& r) { return r.start.line; });
    if (header == all.end() || header->cells.size() == 1 || names_one_column(header->cells)) return;
    const Records rows(header + 1, all.end());
    const bool is_angle = angle_heading({.name = names_[0]}).notation != Notation::Plain &&
                          looks_numeric(table_.back().cells[0]);
    const auto has_blanks = [](const SampledRecord& row) { return row.cells.size() > 1; };
    if (is_angle || std::ranges::none_of(rows, has_blanks)) return;
    throw Error::in_file(
        "unknown-table-format"_code, name, header->start.line,
        "the lines have blanks in them, but it is not clear where the columns or their names are",
        "separate the fields with commas; if this is one column, put its name in double quotes");
  }

  Layout layout(const TableBytes& input) const {
    refuse_unreadable(input.name);
    const std::size_t line = table_.front().start.line;
    refuse_doubtful_header(input.name);
    if (!title().empty() && !title().back().cell(0).starts_with("sep=")) {
      input.warn("skipped-title"_code, line,
                 "this line is taken for the header, and what is above it for a title");
    }

    Layout layout{.syntax = {sample_.delimiter},
                  .data = table_.front().start,
                  .is_marked_overflow = sample_.is_marked_overflow};
    Records rows = table_;
    const auto take_row = [&] {
      layout.data = rows.front().end;
      rows = rows.subspan(1);
    };
    if (has_header_record_) take_row();
    const bool has_tabs = sample_.delimiter == '\t';
    if (has_tabs && !rows.empty() && std::ranges::all_of(rows[0].cells, is_rdb_type)) take_row();
    if (has_tabs) layout.syntax.closing_line = "[EOD]";  // Starbase and GAIA's tables end so.
    std::vector<std::string> units = units_;
    if (starts_with_units(rows)) {
      units = rows.front().cells;
      take_row();
    }
    const bool is_ruled =
        !rows.empty() && (sample_.width > 1 || !units.empty()) && is_rule(rows[0]);
    if (is_ruled) take_row();
    layout.syntax.is_comment = comment_rule(rows, is_ruled);
    layout.may_have_null_rows = (has_tabs || sample_.delimiter == ',') && line == 1 && !is_ruled;

    units.resize(names_.size());
    for (std::size_t i = 0; i < names_.size(); ++i) {
      if (!is_valid_text(names_[i]) || !is_valid_text(units[i])) {
        throw Error::in_file("bad-table"_code, input.name, line, "the header is not UTF-8");
      }
      layout.columns.push_back({.name = std::string(trim(names_[i])), .unit = unit_in(units[i])});
    }
    return layout;
  }

 private:
  Records title() const { return {sample_.records.data(), table_.data()}; }

  bool is_even() const {
    return !sample_.error &&
           std::ranges::all_of(table_, [&](auto& r) { return r.cells.size() == sample_.width; });
  }

  /// Names such as "M 31" have a number in them too, but not two, nor one with decimals.
  static bool is_plainly_numeric(const SampledRecord& record) {
    const auto has_decimals = [](std::string_view cell) {
      return looks_numeric(cell) && cell.find('.') != std::string_view::npos;
    };
    return record.cells.size() > 1 && (std::ranges::count_if(record.cells, looks_numeric) > 1 ||
                                       std::ranges::any_of(record.cells, has_decimals));
  }

  /// True if the first record has its numbers in the same columns as the records below it.
  bool starts_with_row() const {
    const SampledRecord& first = table_.front();
    for (std::size_t i = 0; i < first.cells.size() && table_.size() > 1; ++i) {
      const auto is_number = [&](const SampledRecord& record) {
        return looks_numeric(record.cell(i));
      };
      const auto is_word = [&](const SampledRecord& record) {
        return !is_number(record) && !is_missing_number(record.cell(i));
      };
      const Records below = table_.subspan(1);
      const bool are_numbers = std::ranges::any_of(below, is_number);
      const bool are_words = std::ranges::any_of(below, is_word);
      if (is_word(first) ? are_numbers && !are_words
                         : is_number(first) && are_words && !are_numbers)
        return false;
    }
    return first.cells.size() == sample_.width;
  }

  /// Skipping a title must lose no rows, and a title must not pass for the header.
  void refuse_doubtful_header(const std::string& name) const {
    const auto refuse = [&](const SampledRecord& record, const char* problem) {
      throw Error::in_file("bad-table"_code, name, record.start.line, problem,
                           "keep one table in the file, and start each line of a title with '# '");
    };
    const Records above = title();
    const auto row = std::ranges::find_if(above, is_like_row);
    if (row != above.end() && sample_.delimiter != ' ')
      refuse(*row, "this looks like a row, but is above the line that looks like the header");
    if (sample_.width > 1 && table_.size() > 2 && !has_numbers(table_) &&
        table_[1].follows_empty_line && !table_[2].follows_empty_line) {
      refuse(table_[0], "this line stands apart from the rest, so it may be a title or the header");
    }
  }

  /// True for "# note", and for "#note, more" above "name,kind".
  bool reads_as_prose(const std::string& comment, const SampledRecord& below) const {
    const bool is_spaced = comment.find(std::string{sample_.delimiter, ' '}) != std::string::npos;
    return comment.starts_with(' ') || (is_spaced && !below.is_spaced);
  }

  /// NumPy and TOPCAT write the header as a comment. Units or a rule may follow it.
  void take_header_from_comments(const SampledRecord& first) {
    const std::vector<std::string>& comments = first.comments_above;
    for (auto comment = comments.rbegin(); comment != comments.rend(); ++comment) {
      if (comment->find_first_not_of("-=#,;| \t") == std::string::npos) continue;
      std::vector<std::string> cells = cells_in_comment(*comment, sample_.delimiter);
      if (cells.size() != first.cells.size() || std::ranges::any_of(cells, looks_numeric)) return;
      units_ = std::exchange(names_, std::move(cells));
      if (!units_.empty() || !are_units(names_, first)) return;
    }
  }

  void refuse_unreadable(const std::string& name) const {
    if (table_.empty() && sample_.error) throw Error(sample_.error->diagnostic());
    if (table_.empty()) {
      throw Error::in_file("bad-table"_code, name, 0,
                           "the file is empty: it has not even a header");
    }
    if (!names_.empty()) return;
    const bool may_be_one_column =
        sample_.delimiter == ',' && sample_.width == 2 && table_.size() < sample_.records.size();
    throw Error::in_file("no-header"_code, name, table_.front().start.line,
                         "the first row holds numbers, where the names of the columns should be",
                         may_be_one_column
                             ? "add a header; if this is one column, write its decimals with points"
                             : "add a header; if these are the names, put them in double quotes");
  }

  /// "#12,3.5" is a row if the first column is text, and otherwise a row that was commented out.
  std::function<bool(std::string_view)> comment_rule(Records rows, bool is_ruled) const {
    const bool may_be_row =
        !is_ruled && sample_.delimiter != ' ' &&
        std::ranges::none_of(rows, [](const auto& row) { return looks_numeric(row.cell(0)); });
    return [may_be_row, delimiter = sample_.delimiter, width = sample_.width](auto line) {
      const auto fields = static_cast<std::size_t>(std::ranges::count(line, delimiter)) + 1;
      return !may_be_row || line == "#" || line.starts_with("# ") || fields < width;
    };
  }

  Sample sample_;
  Records table_;                   ///< The records below any title.
  std::vector<std::string> names_;  ///< None if there is no header.
  std::vector<std::string> units_;  ///< From a comment.
  bool has_header_record_ = false;
};

}  // namespace

Layout find_layout(DiskFile& file, const TableBytes& input) {
  Candidate best(sample_with(',', file, input.name));
  for (const char delimiter : {'\t', ';', '|'}) {
    Candidate other(sample_with(delimiter, file, input.name));
    if (other.score() > best.score()) best = std::move(other);
  }
  const Candidate by_blanks(sample_with(' ', file, input.name));
  if (by_blanks.is_better_than(best)) return by_blanks.layout(input);
  best.refuse_unsplit(by_blanks, input.name);
  return best.layout(input);
}

}  // namespace adql::text_table
