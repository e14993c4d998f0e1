#pragma once

#include <optional>

#include "plan/placement/workspace.h"

// Turns fragments into ExecPlans, and emits the SQL of each.

namespace adql::planning {

/// A site's dialect cannot express the fragment that it was given.
struct DialectRefusal : Error {
  DialectRefusal(Diagnostic diagnostic, Site site) : Error(std::move(diagnostic)), site(site) {}
  Site site;
};

/// The whole tree, in which each child gives only the columns that its parent reads. Throws
/// DialectRefusal or another Error, and then leaves the workspace as it was.
ExecPlan assemble(const Workspace& space, const Fragment& root);

/// The same for a program that goes to one site just as the compiler made it.
ExecPlan assemble_whole(const Workspace& space, Site site, Cardinality size);

/// The plan of a fragment that is no part of the result; nothing if its site cannot run it.
std::optional<ExecPlan> assemble_probe(const Workspace& space, const Fragment& fragment);

}  // namespace adql::planning
