#pragma once

#include "compiler/sky/bounds.h"

namespace adql::sky {

/// Where a query bounds a distance that a subquery or a WITH query computes, gives that one a hint.
///
///   SELECT * FROM (SELECT DISTANCE(...) AS d FROM a, b WHERE near(..., 1)) AS t WHERE d < 1
void push_bounds_inward(Program& program);

}  // namespace adql::sky
