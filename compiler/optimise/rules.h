#pragma once

#include "compiler/bound/fold_constants.h"
#include "compiler/bound/tree.h"

// The optimiser's rules, a file each. Each returns whether it changed anything. passes/optimise.cpp
// gives their names and their order.

namespace adql {

bool merge_views(bound::Program& program);
bool decorrelate(bound::Program& program);
bool carry_regions(bound::Program& program);
bool push_filters(bound::Program& program);
bool prune_columns(bound::Program& program);

// shape_of_query.cpp: what several rules ask.

/// The engine resolves some names in this FROM, so its tables must stay as they are.
bool has_unplaced_columns(const bound::RelationPtr& from);
pool::map<bound::DefinitionId, int> count_references(const bound::Program& program);

}  // namespace adql
