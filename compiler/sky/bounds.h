#pragma once

#include <optional>
#include <vector>

#include "compiler/bound/build.h"
#include "compiler/bound/walk.h"
#include "compiler/geometry/scalar.h"

// Reading upper bounds on separations out of conditions, however they are phrased.

namespace adql::sky {

using namespace bound;
using geometry::Scalar;
using geometry::Truth;

/// A position, in degrees.
struct Place {
  ExprPtr lon;
  ExprPtr lat;

  ColumnSet columns() const;
};

/// The two places are at most `radius` degrees apart, and none of the five values is NULL.
struct DistanceBound {
  Place first;
  Place second;
  ExprPtr radius;

  DistanceBound swapped() const { return {second, first, radius}; }
  ColumnSet columns() const;
  ExprPtr as_hint() const;
};

/// The bounds that hold wherever all the conditions are true, the most useful first.
std::vector<DistanceBound> bounds_in(const Exprs& conditions);

/// `bound`, turned so that its second place is on the `found` columns and its first is not; or
/// nothing if it is no bound between those and others.
std::optional<DistanceBound> oriented(const DistanceBound& bound, const ColumnSet& found);

/// It is a call of separation() or near(), whose first four operands are two places.
bool is_sky_call(const ExprPtr& expr);
/// It holds such a call, perhaps in a subquery.
bool has_sky_call(const ExprPtr& expr);
/// The same for all the expressions of a query and of those inside it.
bool measures_distances(const QueryPtr& query);

/// A little more than `radius`, so that rounding in a test that only narrows loses no row.
Scalar padded(const Scalar& radius);
Scalar whole_part(const Scalar& x);
ExprPtr between(const ExprPtr& value, const Scalar& low, const Scalar& high);
/// False for NaN and for the numbers, such as -999, that catalogues write for a missing position.
Truth is_on_the_sky(const Place& place);

/// The same condition, in a form that an engine will neither use for a search nor estimate.
ExprPtr hidden_from_planner(const ExprPtr& condition);

ExprPtr without_casts(ExprPtr expr);
/// The columns of which a NULL in any one makes `expr` NULL.
ColumnSet strict_columns(const ExprPtr& expr);
bool overlap(const ColumnSet& a, const ColumnSet& b);

}  // namespace adql::sky
