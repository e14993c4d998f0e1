#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/tables/common/format.h"
#include "runtime/tables/text/records.h"

namespace adql::text_table {

struct SampledRecord {
  std::vector<std::string> cells;
  bool has_bare_number = false;  ///< A number with no quotes, which no header has.
  bool is_spaced = false;        ///< A blank follows its first delimiter, as in a sentence.
  bool follows_gap = false;      ///< The row above it has no value.
  bool follows_empty_line = false;
  FilePosition start;
  FilePosition end;
  std::vector<std::string> comments_above;  ///< The last few, without their '#'.

  std::string_view cell(std::size_t index) const {
    return index < cells.size() ? std::string_view(cells[index]) : "";
  }
};

/// A file's first records, as one delimiter splits them.
struct Sample {
  char delimiter = ',';
  std::vector<SampledRecord> records;
  std::size_t width = 1;  ///< The commonest number of fields.
  bool is_marked_overflow = false;
  std::optional<Error> error;  ///< Why there are no more records.
};

Sample sample_with(char delimiter, DiskFile& file, const std::string& name);

}  // namespace adql::text_table
