#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "base/text.h"
#include "runtime/tables/common/angles.h"
#include "runtime/tables/csv/layout.h"

namespace adql::text_table {
namespace {

std::ptrdiff_t uneven_rows(const Candidate& candidate) {
  return std::ranges::count_if(
      candidate.table(), [&](auto& row) { return row.cells.size() != candidate.sample.width; });
}

/// The candidate that splits the most rows evenly wins. Decimal commas may split them as evenly as
/// the delimiter does, but then fewer fields are numbers.
std::tuple<bool, std::ptrdiff_t, bool, double> score(const Candidate& candidate) {
  if (candidate.sample.width == 1) return {};
  const Records table = candidate.table();
  const auto numbers = std::ranges::count_if(table.back().cells, looks_numeric);
  return {true, std::ssize(table) - 4 * uneven_rows(candidate), !candidate.names.empty(),
          static_cast<double>(numbers) / static_cast<double>(candidate.sample.width)};
}

/// Two words that are far likelier to name one column than two.
bool names_one_column(const std::vector<std::string>& words) {
  static const std::set<std::string> things{"object", "source", "star", "target", "galaxy", "file"};
  static const std::set<std::string> labels{"name", "names", "id"};
  return words.size() == 2 && things.contains(to_lower(words[0])) &&
         labels.contains(to_lower(words[1]));
}

/// Names such as "M 31" have a number in them too, but not two, nor one with decimals.
bool is_plainly_numeric(const SampledRecord& record) {
  const auto has_decimals = [](std::string_view cell) {
    return looks_numeric(cell) && cell.find('.') != std::string_view::npos;
  };
  return record.cells.size() > 1 && (std::ranges::count_if(record.cells, looks_numeric) > 1 ||
                                     std::ranges::any_of(record.cells, has_decimals));
}

/// Text has blanks too, so they separate fields only where that plainly gives a table.
bool splits_better(const Candidate& blanks, const Candidate& other) {
  if (blanks.names.size() != blanks.sample.width || blanks.table().empty()) return false;
  const bool is_headerless = blanks.names[0].empty() && !blanks.has_header_record;
  const bool is_even = !blanks.sample.error && uneven_rows(blanks) == 0;
  const char delimiter = other.sample.delimiter;
  if (other.sample.width > 1) {
    const auto has_delimiter = [&](auto& name) {
      return name.find(delimiter) != std::string::npos;
    };
    const auto ends_field = [&](auto& cell) { return cell.ends_with(delimiter); };
    return is_even && blanks.title().empty() && is_plainly_numeric(blanks.table().back()) &&
           std::ranges::none_of(blanks.table().back().cells, ends_field) &&
           (is_headerless ? !has_numbers(other.table())
                          : std::ranges::none_of(blanks.names, has_delimiter));
  }
  if (is_headerless) return true;
  if (blanks.sample.width == 1 || names_one_column(blanks.names)) return false;
  if (!blanks.title().empty())
    return std::ranges::count_if(blanks.table().back().cells, looks_numeric) > 1;
  return is_plainly_numeric(blanks.table().back()) ||
         (is_even && (has_numbers(blanks.table()) || !blanks.has_header_record));
}

/// What looks like one column with blanks in its name may be a table that was not understood,
/// or a title.
void refuse_unsplit(const Candidate& best, const Candidate& by_blanks, const std::string& name) {
  if (best.sample.width > 1 || !best.has_header_record) return;
  const Records all = by_blanks.sample.records;
  const auto header =
      std::ranges::find(all, best.table()[0].start.line, [](auto& r) { return r.start.line; });
  if (header == all.end() || header->cells.size() == 1 || names_one_column(header->cells)) return;
  const Records rows(header + 1, all.end());
  const bool is_angle = angle_heading({.name = best.names[0]}).notation != Notation::Plain &&
                        looks_numeric(best.table().back().cells[0]);
  const auto has_blanks = [](auto& row) { return row.cells.size() > 1 || row.follows_empty_line; };
  if (is_angle || std::ranges::none_of(rows, has_blanks)) return;
  throw Error::in_file(
      "unknown-table-format"_code, name, header->start.line,
      "the lines have blanks in them, but it is not clear where the columns or their names are",
      "separate the fields with commas; if this is one column, put its name in double quotes");
}

}  // namespace

Candidate choose_delimiter(DiskFile& file, const std::string& name) {
  Candidate best = find_header(sample_with(',', file, name));
  for (const char delimiter : {'\t', ';', '|'}) {
    Candidate other = find_header(sample_with(delimiter, file, name));
    if (score(other) > score(best)) best = std::move(other);
  }
  Candidate by_blanks = find_header(sample_with(' ', file, name));
  if (splits_better(by_blanks, best)) return by_blanks;
  refuse_unsplit(best, by_blanks, name);
  return best;
}

}  // namespace adql::text_table
