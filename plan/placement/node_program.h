#pragma once

#include <vector>

#include "compiler/bound/tree.h"

namespace adql::planning {

/// Some of the statements of `whole`, as a program that compiles by itself.
///
/// While a query is placed, one ColumnId may stand for a stored column, for its copy in an input,
/// and for a subquery's item. What the compiler knows of the first (its name, that it is indexed or
/// never NULL) is false of the others, so here each gets an id of its own.
bound::Program node_program(const bound::Program& whole, std::vector<bound::Definition> definitions,
                            const bound::QueryPtr& result);

}  // namespace adql::planning
