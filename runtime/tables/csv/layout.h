#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/tables/text/scan.h"

// Finds how a CSV file is laid out. Its first records are split with each delimiter in turn, a
// header is sought in each of these samples, and the one that looks most like a table is taken.

namespace adql::text_table {

struct SampledRecord {
  std::vector<std::string> cells;
  bool has_bare_number = false;  ///< A number with no quotes, which no header has.
  bool has_quotes = false;
  bool is_spaced = false;    ///< A blank follows its first delimiter, as in a sentence.
  bool follows_gap = false;  ///< The row above it has no value.
  bool follows_empty_line = false;
  FilePosition start;
  FilePosition end;
  std::vector<std::string> comments_above;  ///< The last few, without their '#'.

  std::string_view cell(std::size_t index) const {
    return index < cells.size() ? std::string_view(cells[index]) : "";
  }
};

using Records = std::span<const SampledRecord>;

/// A file's first records, as one delimiter splits them.
struct Sample {
  char delimiter = ',';
  std::vector<SampledRecord> records;
  std::size_t width = 1;  ///< The commonest number of fields.
  bool is_marked_overflow = false;
  std::optional<Error> error;  ///< Why there are no more records.
};

/// A sample, divided into its title, header and rows.
struct Candidate {
  Sample sample;
  std::size_t title_size = 0;
  std::vector<std::string> names;  ///< None if there is no header.
  std::vector<std::string> units;  ///< From a comment.
  bool has_header_record = false;  ///< False if the names are in a comment.

  Records title() const { return Records(sample.records).first(title_size); }
  Records table() const { return Records(sample.records).subspan(title_size); }
};

// sample.cpp
Sample sample_with(char delimiter, DiskFile& file, const std::string& name);

// header.cpp
Candidate find_header(Sample sample);
bool has_numbers(Records records);
bool is_dashes(std::string_view text);
/// A row of dashes, some of which are too long to be missing values.
bool is_rule(const SampledRecord& record);
/// The unit without its brackets; empty for dashes.
std::string unit_in(std::string_view cell);
/// Whether the cells are nothing but units, and one is above a number.
bool are_units(const std::vector<std::string>& cells, const SampledRecord& below);

// delimiter.cpp
Candidate choose_delimiter(DiskFile& file, const std::string& name);

// layout.cpp
Layout find_layout(DiskFile& file, const TableBytes& input);

}  // namespace adql::text_table
