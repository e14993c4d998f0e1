#pragma once

#include <set>

#include "compiler/bound/tree.h"

namespace adql::planning {

/// The tables for which a missing row can change or add a row of the result: those under an
/// aggregate, a negation, a TOP or the optional side of a join. A row missing from any other table
/// only leaves rows out.
std::set<bound::RelationPtr> tables_sensitive_to_loss(const bound::Program& program);

}  // namespace adql::planning
