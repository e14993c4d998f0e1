#pragma once

#include "compiler/sky/parts.h"

// Walking queries and their FROM clauses, and choosing the order in which tables are paired.

namespace adql::sky {

/// Plans the positional joins of a query and of all inside it. `outer` is the block that it stands
/// in. `as_join` says that the engine will turn a correlated query into a semi-join or an
/// anti-join.
QueryPtr plan_query(const Block& outer, const QueryPtr& query, bool as_join = false);

/// Plans a FROM clause, or a subtree of one, to whose rows `filters` apply.
Part plan_from(Block& block, const RelationPtr& from, Exprs filters);

/// The same for a tree of inner joins, which may be put in any order.
Part plan_inner_joins(Block& block, const RelationPtr& from, Exprs filters);
bool is_plain_inner_join(const RelationPtr& relation);

/// Takes the conditions that can be applied to a subtree of the block that has these columns.
Exprs take_conditions_on(const Block& block, const ColumnSet& columns, Exprs& conditions);

}  // namespace adql::sky
