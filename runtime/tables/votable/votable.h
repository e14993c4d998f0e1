#pragma once

#include "runtime/tables/common/format.h"

namespace adql {

std::unique_ptr<TableReader> read_votable(TableBytes input);
std::unique_ptr<TableWriter> write_votable(std::unique_ptr<ByteSink> sink, const Table& table,
                                           bool binary);

}  // namespace adql
