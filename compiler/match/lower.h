#pragma once

#include "adql/compiler/compile.h"
#include "compiler/bound/tree.h"

namespace adql {

/// Turns each match into joins and arithmetic, with a near() hint for each member that its limit
/// bounds. Throws Error.
void lower_matches(bound::Program& program, const Target& target, Context& context);

/// Turns each BEST BY into a ranking of the join's pairs. Throws Error.
void lower_best_by(bound::Program& program, const Target& target, Context& context);

}  // namespace adql
