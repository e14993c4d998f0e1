#pragma once

#include "runtime/tables/common/format.h"

namespace adql::text_table {

/// Columns that are lined up with blanks, and that splitting at blanks would misread, since a rule
/// lies below the header or some values are empty or have blanks. Null for any other file.
std::unique_ptr<TableReader> read_fixed_width(DiskFile& file, const TableBytes& input);

/// Columns that are lined up for people to read, below their names and units. Their widths come
/// from the first thousand rows. Control characters are escaped, so that a terminal obeys none.
std::unique_ptr<TableWriter> write_fixed_width(std::unique_ptr<ByteSink> sink, const Table& table);

}  // namespace adql::text_table
