#pragma once

#include "compiler/geometry/shape.h"

// Shapes that a table stores, which only PostgreSQL with pgSphere can work on. In the functions of
// two shapes, at least one is stored. They throw Error for what pgSphere cannot answer.

namespace adql::geometry {

/// A stored point or circle as one of ours, so that our exact tests and fast joins apply to it.
Shape unpack_stored(const Shape& shape, Type type);
/// Any shape but a compound one, as an spoint, scircle or spoly.
bound::ExprPtr to_pgsphere(const Shape& shape);

Truth stored_contains(const Shape& inner, const Shape& outer);
/// In these two, `b` is stored.
Truth stored_intersects(const Shape& a, const Shape& b);
Scalar stored_distance(const Shape& a, const Shape& b);
Truth stored_same(const Shape& a, const Shape& b);
/// Makes those tests bare operators, in a condition that will never be negated.
bound::ExprPtr open_to_indexes(const bound::ExprPtr& filter);

/// Steradians.
Scalar stored_area(const Shape& shape);
Shape stored_centroid(const Shape& shape);
/// DALI text.
bound::ExprPtr stored_text(const Shape& shape);

}  // namespace adql::geometry
