#pragma once

#include <string>

#include "adql/compiler/compile.h"

namespace adql::bound {

/// The tree, for people to read. A column is `name#id`. A large value that is used again is
/// labelled `$1 =` where it first stands, and is `$1` after that.
std::string dump(const Program& program);

}  // namespace adql::bound
