#pragma once

#include <string>

#include "schema/catalog.h"

namespace adql {

/// What the engine calls a table's column. A file may have both `b` and `B`, which most engines
/// take for one name, so in a temporary table the later of them is loaded under another.
std::string loaded_column_name(const Table& table, const std::string& name);

}  // namespace adql
