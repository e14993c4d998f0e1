#pragma once

#include "runtime/tables/common/format.h"

namespace adql::text_table {

/// SExtractor's ASCII_HEAD, which numbers and names its columns in comments. Null if the file is of
/// another format.
std::unique_ptr<TableReader> read_sextractor(DiskFile& file, const TableBytes& input);

}  // namespace adql::text_table
