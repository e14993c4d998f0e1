#pragma once

#include <memory>

#include "runtime/tables/common/format.h"

namespace adql::text_table {

/// IRSA's format: columns of fixed width, below a header that is ruled with bars. Null if the file
/// is of another format.
std::unique_ptr<TableReader> read_ipac(DiskFile& file, const TableBytes& input);

}  // namespace adql::text_table
