#include "runtime/tables/text/layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "base/text.h"
#include "runtime/tables/cells.h"
#include "schema/units.h"

namespace adql::text_table {
namespace {

struct SampledRecord {
  std::vector<std::string> cells;
  bool has_bare_number = false;
  std::size_t line = 0;
  Place end;
  std::string comment_above;

  std::size_t filled() const {
    return cells.size() - static_cast<std::size_t>(std::ranges::count(cells, ""));
  }
  std::string_view cell(std::size_t index) const {
    return index < cells.size() ? std::string_view(cells[index]) : "";
  }
};

/// The first records, as one delimiter splits them.
struct Sample {
  char delimiter = ',';
  std::vector<SampledRecord> records;
  std::size_t width = 1;     ///< The commonest number of fields.
  std::size_t agreeing = 0;  ///< How many records have it; 0 if it is 1.
  std::optional<Error> error;
};

bool looks_numeric(std::string_view text) {
  return text.find_first_of("0123456789") != std::string_view::npos &&
         (parse_double(replace_all(text, ",", ".")) || parse_sexagesimal(text, false));
}

void read_sample(RecordReader& reader, Sample& sample) {
  std::string comment;
  reader.syntax().is_comment = [&](std::string_view line) {
    comment = line.substr(1);
    return true;
  };
  while (sample.records.size() < 100 && reader.end().offset < most_row_bytes / 16 &&
         reader.next()) {
    if (reader.is_blank()) continue;
    SampledRecord record{{}, false, reader.line(), reader.end(), std::exchange(comment, {})};
    for (const Field& field : reader.fields()) {
      record.cells.emplace_back(field.text);
      record.has_bare_number |= !field.quoted && looks_numeric(field.text);
    }
    sample.records.push_back(std::move(record));
  }
}

Sample sample_with(char delimiter, DiskFile& file, const std::string& name) {
  Sample sample{delimiter};
  try {
    RecordReader reader(file.source(), name, {delimiter});
    read_sample(reader, sample);
  } catch (const Error& error) {
    sample.error = error;  // Quotes that make no sense speak against this delimiter.
  }
  std::map<std::size_t, std::size_t> counts;
  for (const SampledRecord& record : sample.records) ++counts[record.cells.size()];
  for (const auto& [width, count] : counts) {
    if (count >= counts[sample.width]) sample.width = width;
  }
  sample.agreeing = sample.width > 1 ? counts[sample.width] : 0;
  return sample;
}

Sample best_sample(DiskFile& file, const std::string& name) {
  Sample best = sample_with(',', file, name);
  for (const char delimiter : {'\t', ';', '|'}) {
    Sample other = sample_with(delimiter, file, name);
    if (other.agreeing > best.agreeing) best = std::move(other);
  }
  if (!best.records.empty()) return best;
  if (best.error) throw Error(best.error->diagnostic());
  throw Error::in_file("bad-table"_code, name, 0, "the file is empty: it has not even a header");
}

/// Titles and groups of columns leave cells empty, so the header is the first record that has
/// something for each column. If that is plainly a row, it is the first that is mostly filled.
std::size_t find_header(const Sample& sample) {
  const auto& records = sample.records;
  std::set<std::size_t> used;
  for (const SampledRecord& record : records) {
    // The first column goes unnamed when it is a data frame's index.
    for (std::size_t i = 1; i < sample.width; ++i) {
      if (!record.cell(i).empty()) used.insert(i);
    }
  }
  const auto is_full = [&](const SampledRecord& record) {
    return std::ranges::none_of(used, [&](std::size_t i) { return record.cell(i).empty(); });
  };
  const auto is_wide = [&](const SampledRecord& r) { return 2 * r.filled() > sample.width; };

  auto header = std::ranges::find_if(records, is_full);
  if (header == records.end() || header->has_bare_number ||
      std::none_of(header, records.end(), std::mem_fn(&SampledRecord::has_bare_number))) {
    header = std::ranges::find_if(records, is_wide);
  }
  return header == records.end() ? 0 : static_cast<std::size_t>(header - records.begin());
}

bool is_dashes(std::string_view text) {
  return text.find_first_not_of('-') == std::string_view::npos;
}

bool is_rule(const SampledRecord& record) {
  return std::ranges::all_of(record.cells, is_dashes);
}

std::string unit_in(std::string_view cell) {
  const bool is_bracketed = (cell.starts_with('(') && cell.ends_with(')')) ||
                            (cell.starts_with('[') && cell.ends_with(']'));
  if (is_bracketed) cell = cell.substr(1, cell.size() - 2);
  return is_dashes(cell) ? "" : std::string(cell);
}

/// Whether the first of `rows` holds units: it is ruled off, as VizieR does it, or has a unit
/// above numbers and nothing but units.
bool starts_with_units(std::span<const SampledRecord> rows) {
  if (rows.size() < 2 || rows[0].has_bare_number || rows[0].cells.size() < 2) return false;
  if (is_rule(rows[1])) return true;
  bool is_above_numbers = false;
  for (std::size_t i = 0; i < rows[0].cells.size(); ++i) {
    const std::string unit = unit_in(rows[0].cells[i]);
    if (unit.empty()) continue;
    if (!is_known_unit(unit) && unit.find(":m") == std::string::npos) return false;
    is_above_numbers |= looks_numeric(rows[1].cell(i));
  }
  return is_above_numbers;
}

/// NumPy and others write the header as a comment.
std::vector<std::string> names_in_comment(const SampledRecord& first, const Sample& sample,
                                          const std::string& file) {
  RecordReader reader(string_source(first.comment_above), file, {sample.delimiter});
  std::vector<std::string> names;
  if (reader.next()) {
    for (const Field& field : reader.fields()) names.emplace_back(field.text);
  }
  if (names.size() == first.cells.size() && std::ranges::none_of(names, looks_numeric)) {
    return names;
  }
  throw Error::in_file("no-header"_code, file, first.line,
                       "the first row holds numbers, where the names of the columns should be",
                       "add a header; if these are the names, put them in double quotes");
}

/// "#12,3.5" is a row if the first column is text, and otherwise a row that was commented out.
auto comment_rule(const Sample& sample, std::span<const SampledRecord> rows) {
  const bool may_be_row =
      std::ranges::none_of(rows, [](const SampledRecord& r) { return looks_numeric(r.cell(0)); });
  return [may_be_row, delimiter = sample.delimiter, width = sample.width](std::string_view line) {
    const auto fields = static_cast<std::size_t>(std::ranges::count(line, delimiter)) + 1;
    return !may_be_row || line == "#" || line.starts_with("# ") || fields < width;
  };
}

}  // namespace

Layout find_layout(DiskFile& file, const TableBytes& input) {
  const Sample sample = best_sample(file, input.name);
  const std::size_t index = find_header(sample);
  const SampledRecord& header = sample.records[index];
  if (index > 0 && !sample.records[index - 1].cell(0).starts_with("sep=")) {
    input.warn("skipped-title"_code, header.line,
               "this line is taken for the header, and what is above it for a title");
  }

  Layout layout{{sample.delimiter}};
  auto rows = std::span(sample.records).subspan(index);
  const auto take_row = [&] {
    layout.data = rows.front().end;
    rows = rows.subspan(1);
  };
  const bool is_row = header.has_bare_number;
  for (const auto& name : is_row ? names_in_comment(header, sample, input.name) : header.cells) {
    if (!is_valid_text(name)) {
      throw Error::in_file("bad-table"_code, input.name, header.line, "the header is not UTF-8");
    }
    layout.columns.push_back({.name = std::string(trim(name))});
  }
  if (!is_row) take_row();
  if (starts_with_units(rows)) {
    for (std::size_t i = 0; i < layout.columns.size(); ++i) {
      layout.columns[i].unit = unit_in(rows[0].cell(i));
    }
    take_row();
  }
  if (!rows.empty() && sample.width > 1 && is_rule(rows[0])) take_row();
  layout.syntax.is_comment = comment_rule(sample, rows);
  return layout;
}

}  // namespace adql::text_table
