#pragma once

#include "runtime/tables/common/format.h"

namespace adql::text_table {

/// Columns that are lined up with blanks, and that splitting at blanks would misread, since a rule
/// lies below the header or some values are empty or have blanks. Null for any other file.
std::unique_ptr<TableReader> read_fixed_width(DiskFile& file, const TableBytes& input);

}  // namespace adql::text_table
