#pragma once

#include "runtime/tables/text/scan.h"

namespace adql::text_table {

/// Finds the delimiter and the header, past any title and comments, from the first rows.
Layout find_layout(DiskFile& file, const TableBytes& input);

}  // namespace adql::text_table
