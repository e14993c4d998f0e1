#pragma once

#include "dialects/rewrites/rewriting.h"

// ADQL takes NaN for NULL. PostgreSQL, DuckDB and Spark take it for a number that equals itself and
// is greater than all others.
//
// Wrapping each column in NULLIF would be right, but no index would serve. So a value keeps its NaN
// through arithmetic and subqueries, which pass it on as they would a NULL. It is tested for only
// where the two would differ, and not at all if an earlier condition has removed such rows.

namespace adql::bound {

ExprPtr is_nan(const Rewriting& rewriting, const ExprPtr& value);
ExprPtr is_not_nan(const Rewriting& rewriting, const ExprPtr& value);
ExprPtr nan_to_null(const Rewriting& rewriting, const ExprPtr& value);

/// Whether it gives NaN for a NaN operand, and NULL for a NULL one.
bool propagates_nan(const Dialect& dialect, const ExprPtr& expr);

/// Reshapes a query of only MIN and MAX so that an index still finds each. It is for a query whose
/// NaNs are yet to be dealt with.
QueryPtr with_indexable_extremes(const Rewriting& rewriting, const QueryPtr& query);
/// Reshapes `TOP n ... ORDER BY nan_to_null(first), ...` so that an index on `first` still serves.
Query with_indexable_top(const Rewriting& rewriting, Query query, const ExprPtr& first);

}  // namespace adql::bound
