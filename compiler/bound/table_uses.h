#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "schema/catalog.h"

namespace adql {
namespace bound {
struct Program;
}

/// A stored table that a query reads, and the columns that it reads.
struct TableUse {
  std::shared_ptr<const Table> table;
  std::set<std::string> columns;
};

/// Each table once, however often the program names it.
std::vector<TableUse> table_uses(const bound::Program& program);

}  // namespace adql
