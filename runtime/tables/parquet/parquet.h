#pragma once

#include "runtime/tables/common/format.h"

namespace adql {

std::unique_ptr<TableReader> read_parquet(const TableBytes& input);
/// VOParquet, with astropy's description of the columns too.
std::unique_ptr<TableWriter> write_parquet(std::unique_ptr<ByteSink> sink, const Table& table);

}  // namespace adql
