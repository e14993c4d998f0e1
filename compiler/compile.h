#pragma once

#include <optional>
#include <string_view>

#include "compiler/bound/tree.h"
#include "compiler/context.h"
#include "compiler/syntax/node.h"
#include "compiler/target.h"

//   text --parse--> Node --bind--> Program --optimise--> Program --lower--> plain relational
//   Program

namespace adql {

/// Resolves names and checks types. Gives nothing, and adds to the diagnostics, if there are
/// errors.
std::optional<bound::Program> bind(const Node& script, Context& context);

/// Applies the rules that hold on every engine. Geometry and matches stay as they were written.
void optimise(bound::Program& program, Context& context);

/// Turns matches, geometry and BEST BY into joins and arithmetic. Throws Error.
void lower(bound::Program& program, const Target& target, Context& context);

/// All that is wrong with a query, whichever engine is to run it.
Diagnostics check(std::string_view query, const CompileOptions& options = {});
Diagnostics check(const Node& script, const CompileOptions& options = {});

}  // namespace adql
