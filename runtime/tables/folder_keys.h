#pragma once

#include <string>
#include <vector>

#include "adql/base/value.h"
#include "adql/schema/catalog.h"

namespace adql {

/// A value that a file has in every row, because a folder on its path is named `key=value`.
struct FolderKey {
  Column column;
  Value value;
};

/// The keys of each path, from its folders below `location`. A key's type holds all its values.
std::vector<std::vector<FolderKey>> folder_keys(const std::string& location,
                                                const std::vector<std::string>& paths);

}  // namespace adql
