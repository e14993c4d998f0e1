#pragma once

#include <cstdint>
#include <vector>

#include "runtime/tables/common/cells.h"
#include "runtime/tables/common/format.h"
#include "runtime/tables/text/records.h"

namespace adql::text_table {

/// What the header of a text file says, and where its rows are.
struct Layout {
  Syntax syntax;
  std::vector<Column> columns;  ///< With names, which may be empty, and perhaps units.
  FilePosition data;            ///< Where the rows start.
  bool is_marked_overflow = false;
  /// The file looks as programs write CSV, so a row with no value may be data and not spacing.
  bool may_have_null_rows = false;
};

enum class Skips { Nothing, BlankLines, RowsWithNoValue };

/// How a column's values are written.
struct CellFormat {
  Notation notation = Notation::Plain;
  std::string null;  ///< A word or a number that stands for NULL, as the empty field does.
};

/// What a reader must know of delimited text to turn it into rows.
struct TextSchema {
  std::vector<Column> columns;
  std::vector<CellFormat> formats;
  /// If known, reading stops here, since spacing or another table may follow.
  std::optional<std::int64_t> row_count;
  Skips skips = Skips::Nothing;
  /// Whether "" in a text column is NULL, rather than the empty string.
  bool quoted_empty_is_null = false;
  /// How many empty fields come before the first column, as in "|a|b|".
  std::size_t margin = 0;
  std::vector<std::size_t> lines_of_repeated_headers;
  bool is_truncated = false;
};

/// Reads every row, so that each column gets the narrowest type that holds all its values.
TextSchema infer_schema(std::unique_ptr<RecordReader> rows, const Layout& layout,
                        const TableBytes& input);

/// Throws Error unless the record has `width` fields, apart from empty ones at its end.
void check_width(const RecordReader& records, std::size_t width);

}  // namespace adql::text_table
