#pragma once

#include <vector>

#include "adql/compiler/compile.h"
#include "adql/plan/planner.h"
#include "compiler/bound/tree.h"

namespace adql {

/// Where a block joins two tables by the same match as an index, or a narrower one, and both are
/// still of the same release, makes it find its pairs in the index.
void use_join_indexes(bound::Program& program, const std::vector<JoinIndex>& indexes,
                      const Federation& federation, Context& context);

}  // namespace adql
