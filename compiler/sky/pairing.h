#pragma once

#include "compiler/sky/parts.h"

// Choosing how the rows of two parts find each other.

namespace adql::sky {

/// One of the conditions is an equality between the two sets of columns.
bool has_equality(const Exprs& conditions, const ColumnSet& a, const ColumnSet& b);

/// These give a condition to add to the join's `conditions`, which leaves its result as it is once
/// the parts are rewritten as they see fit. If there is no better way than the conditions
/// themselves they give a null pointer, and warn if that means all pairs.
///
/// An inner join. The parts may be swapped, so that `left` drives.
ExprPtr pair_inner(Part& left, Part& right, Exprs& conditions);
/// A left join.
ExprPtr pair_outer(Part& kept, Part& optional, Exprs& conditions);

/// Adds to the filters of a correlated subquery's part, if they bound it to an outer row's place.
void tie_to_outer_row(Part& part);
/// Warns if a correlated subquery measures distances to all the rows of `whole`, its FROM clause.
void check_tied(const Part& whole);
/// Warns if the block measures distances between two parts that `conditions` leave unpaired.
void check_paired(const Part& a, const Part& b, const Exprs& conditions);

}  // namespace adql::sky
