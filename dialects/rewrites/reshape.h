#pragma once

#include <string>

#include "dialects/rewrites/rewriting.h"

// The same rows from a query of another shape. Several rewrites are built from these.

namespace adql::bound {

/// SELECT * FROM (query)
Query wrapped(Program& program, QueryPtr query);
/// Moves a query into a definition, and selects all of it from there.
Query defined(Program& program, QueryPtr query, const std::string& name, bool temporary);

/// Moves ORDER BY, TOP and OFFSET from a SELECT DISTINCT into a query around it.
Query order_outside(Program& program, const Query& query);
/// A SELECT DISTINCT as a GROUP BY, in which keys need not be items.
Query distinct_as_grouping(Rewriting& rewriting, const Query& query);

/// Moves FROM and WHERE into a subquery that also computes `values`, for which the rest of the
/// query then has columns.
Query compute_first(Rewriting& rewriting, const Query& query, const Exprs& values);
/// The same for the first of `windows` and those that sort alike, on an engine that has no windows.
Query with_windows_as_joins(Rewriting& rewriting, const Query& query, const Exprs& windows);
/// Leaves only keys and aggregates in a grouped query, and computes the rest in one around it.
Query split_grouping(Program& program, const Query& query);

/// Has one side of a join compute `condition` and pass on `columns`, and gives the test that stands
/// for the condition.
ExprPtr computed_by(Program& program, RelationPtr& side, const ColumnIds& columns,
                    const ExprPtr& condition);

}  // namespace adql::bound
