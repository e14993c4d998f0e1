#pragma once

#include <memory>
#include <string>
#include <vector>

#include "adql/runtime/tables/tables.h"

namespace adql {

/// astropy may keep the values below a mask, and the mask as a column of booleans beside them.
struct Mask {
  std::string values;
  std::string flags;
};

/// The rows with their masked values NULL, and without the masks' columns.
std::unique_ptr<TableReader> apply_masks(std::unique_ptr<TableReader> reader,
                                         const std::vector<Mask>& masks);

}  // namespace adql
