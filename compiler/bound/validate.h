#pragma once

#include <string>

#include "adql/compiler/compile.h"

namespace adql::bound {

/// What is wrong with the tree's scopes, types or shape, or nothing if it is sound. A fault is
/// always adqlc's own, never the query's.
std::string find_fault(const Program& program);

}  // namespace adql::bound
