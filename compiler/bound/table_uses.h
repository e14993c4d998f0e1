#pragma once

#include <vector>

#include "adql/schema/catalog.h"

namespace adql {
namespace bound {
struct Program;
}

/// Each table once, however often the program names it.
std::vector<TableUse> table_uses(const bound::Program& program);

}  // namespace adql
