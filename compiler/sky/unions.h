#pragma once

#include "compiler/sky/parts.h"

// Joins that no one search serves, written as a union of joins that one does. These give a subquery
// that has the parts' own columns and is yet to be planned; or a null pointer.

namespace adql::sky {

/// The left join, and then the right side's rows that have no partner.
RelationPtr split_full_join(Part& left, Part& right, const Exprs& conditions);

/// An inner join for each branch of an OR whose branches bound different places.
RelationPtr split_alternatives(Part& left, Part& right, const Exprs& conditions);
/// It is such an OR.
bool has_alternatives(const ExprPtr& condition, const ColumnSet& left, const ColumnSet& right);

}  // namespace adql::sky
