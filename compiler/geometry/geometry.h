#pragma once

#include "adql/compiler/compile.h"
#include "compiler/bound/tree.h"

namespace adql {

/// Turns every shape into arithmetic on its numbers, and a selected one into text. What is left for
/// compiler/sky is separation() and the hint near(). Throws Error.
void lower_geometry(bound::Program& program, const Target& target, Context& context);

}  // namespace adql
