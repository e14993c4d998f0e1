#pragma once

#include "adql/dialects/dialect.h"
#include "adql/dialects/translate.h"
#include "compiler/bound/tree.h"

namespace adql {

/// Prints a program as it stands. The rewrites must have left only what the engine has, and turned
/// every call and cast into a pattern.
Statements print(const bound::Program& program, const Dialect& dialect);

}  // namespace adql
