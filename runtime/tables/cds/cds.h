#pragma once

#include "runtime/tables/common/format.h"

namespace adql::text_table {

/// A machine-readable table of the CDS or the AAS: columns of fixed width, which a "Byte-by-byte
/// Description" lays out, either above the rows or in a ReadMe beside the file. Null if there is no
/// such description.
std::unique_ptr<TableReader> read_cds(DiskFile& file, const TableBytes& input);

}  // namespace adql::text_table
