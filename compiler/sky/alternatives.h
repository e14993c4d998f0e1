#pragma once

#include "compiler/sky/parts.h"

// A join on `near(a, b) OR near(a2, b)` has no one bound, but each of its branches has.

namespace adql::sky {

/// It is an OR whose branches each have a bound or an equality between the two sides.
bool has_alternatives(const ExprPtr& condition, const ColumnSet& left, const ColumnSet& right);

/// If one of the conditions is such, and none is a bound, a union of an inner join for each branch.
/// It has the parts' own columns and is yet to be planned. Otherwise a null pointer.
RelationPtr split_alternatives(Part& left, Part& right, const Exprs& conditions);

}  // namespace adql::sky
