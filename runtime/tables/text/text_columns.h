#pragma once

#include <memory>
#include <string>

#include "adql/runtime/tables/tables.h"

namespace adql {

/// A column that a file declares as text may hold numbers all the same. By its first rows, this
/// reads a position such as "02h30m00s" as degrees, and sets Column::stray_text for a column of
/// decimals, so that no query sorts them by spelling.
std::unique_ptr<TableReader> inspect_text_columns(std::unique_ptr<TableReader> reader,
                                                  const std::string& name);

}  // namespace adql
