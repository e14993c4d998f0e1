#pragma once

#include "adql/base/diagnostic.h"
#include "adql/compiler/compile.h"
#include "adql/dialects/dialect.h"
#include "compiler/bound/tree.h"

// What a dialect can express. There is no second list of that to keep in step: the rewrites that
// read its capability flags and templates give the answer.

namespace adql {

/// True if the error says that this dialect cannot express a query, so that another might. Any
/// other error is a fault of the query, of the user's settings or of the compiler.
bool is_refusal(const Error& error);

/// True if emit() would take the program. It prints no SQL, and throws any Error but a refusal.
bool can_express(bound::Program program, const Dialect& dialect, Context& context);

}  // namespace adql
