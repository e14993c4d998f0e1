#pragma once

#include <cstdint>
#include <vector>

#include "runtime/tables/cells.h"
#include "runtime/tables/formats.h"
#include "runtime/tables/text/layout.h"

namespace adql::text_table {

enum class Skips { Nothing, BlankLines, RowsWithNoValue };

/// What a reader must know of delimited text to turn it into rows.
struct Contents {
  std::vector<Column> columns;
  std::vector<Notation> notations;
  std::optional<std::int64_t> row_count;
  Skips skips = Skips::Nothing;
  /// Whether "" in a text column is NULL, rather than the empty string.
  bool quoted_empty_is_null = false;
};

/// Reads every row, so that each column gets the narrowest type that holds all its values.
Contents survey(RecordReader& records, const Layout& layout, const TableBytes& input);

/// Throws Error unless the record has `width` fields, apart from empty ones at its end.
void check_width(const RecordReader& records, std::size_t width);

}  // namespace adql::text_table
