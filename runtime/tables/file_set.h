#pragma once

#include <string>
#include <vector>

#include "adql/runtime/tables/tables.h"

namespace adql {

/// The rows of like files as one table. `location` is the folder or the pattern that they are from.
/// Throws Error if their columns differ in more than order and the width of numbers.
std::unique_ptr<TableReader> open_file_set(const std::string& location,
                                           const std::vector<std::string>& paths,
                                           const ReadOptions& options);

}  // namespace adql
