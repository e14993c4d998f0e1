#pragma once

#include "runtime/tables/common/format.h"

namespace adql {

std::unique_ptr<TableReader> read_votable(TableBytes input);
std::unique_ptr<TableWriter> write_votable(std::unique_ptr<ByteSink> sink, const Table& table,
                                           bool binary, const Resources& resources);
/// The table's metadata alone.
std::string votable_with_no_data(const Table& table);

}  // namespace adql
