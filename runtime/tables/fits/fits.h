#pragma once

#include "runtime/tables/common/format.h"

namespace adql {

std::unique_ptr<TableReader> read_fits(const TableBytes& input);
std::unique_ptr<TableWriter> write_fits(std::unique_ptr<ByteSink> sink, const Table& table);

}  // namespace adql
