#pragma once

#include "runtime/tables/common/format.h"

namespace adql {

/// astropy's Enhanced CSV, which describes its columns in YAML, in comments above the header.
std::unique_ptr<TableReader> read_ecsv(const TableBytes& input);
std::unique_ptr<TableWriter> write_ecsv(std::unique_ptr<ByteSink> sink, Table table,
                                        const Resources& resources);

}  // namespace adql
