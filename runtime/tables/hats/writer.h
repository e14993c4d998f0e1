#pragma once

#include <memory>
#include <string>

#include "adql/runtime/tables/tables.h"

namespace adql::hats {

/// Throws Error unless the table has equatorial positions in degrees, and the folder is new, empty
/// or an earlier catalogue of ours.
void check_writable(const std::string& folder, const Table& table);

/// A catalogue that is also a collection, with its margin inside it. Its rows wait in temporary
/// files, so they need not fit in memory.
std::unique_ptr<TableWriter> write_catalogue(const std::string& folder, const Table& table,
                                             const Resources& resources);

}  // namespace adql::hats
