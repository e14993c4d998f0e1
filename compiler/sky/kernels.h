#pragma once

#include <optional>

#include "compiler/sky/parts.h"

// Positional joins in the embedded engine, which has kernels in C++ for them. A first statement
// keeps the rows of one side in memory, with an index of their positions:
//
//   SELECT sky_finish(1, COUNT(sky_add(1, b.ra, b.dec, reach, b.id, b.ra, b.dec))) FROM b
//
// The other side then streams past it. sky_near() lists the rows that may be close enough, and
// sky_value() fetches their columns, so that the join's own conditions still decide:
//
//   SELECT id, sky_value(found, 0), ... FROM
//     (SELECT id, ra, dec, UNNEST(sky_near(1, ra, dec, reach)) AS found FROM a) WHERE ...
//
// An outer join and BEST BY must see all the partners of a row together, so they filter that list.
// Each function below gives nothing, and the portable join serves, if the kernels cannot.

namespace adql::sky {

/// The number by which the kernels will know the workspace that is defined next.
ExprPtr next_workspace(const Program& program);
/// Adds a statement that calls `addition`, such as sky_add(), for each row of `rows`.
void define_workspace(Program& program, std::string name, const ExprPtr& addition,
                      const Query& rows);

/// The pairs of an inner join that may meet `conditions`, which are yet to be applied.
std::optional<Part> join_by_kernel(Part& left, Part& right, const Exprs& conditions);

/// kept LEFT JOIN optional ON conditions
std::optional<Part> left_join_by_kernel(Part& kept, Part& optional, const Exprs& conditions);

/// The pairs of `join`, a join with BEST BY, in which the partner is first by `keys`. The result
/// has the columns `wanted`, and only the left rows that pass `left_filter`.
RelationPtr best_by_kernel(Block block, const Relation& join, const ExprPtr& left_filter,
                           const Exprs& keys, const ColumnIds& wanted);

/// Makes `found` a subquery of the rows that may be within the bound of one row of `driving`, and
/// says whether it could. `bound.first` is the driving side's place.
bool look_up_by_kernel(Part& driving, Part& found, const DistanceBound& bound);

}  // namespace adql::sky
