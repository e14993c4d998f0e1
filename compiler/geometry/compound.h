#pragma once

#include "compiler/geometry/shape.h"

// Regions made with Union, Intersection and Not, where the answer does not follow from those of
// their parts: two circles may cover a third that neither covers alone.

namespace adql::geometry {

Truth compound_intersects(const Shape& a, const Shape& b);
Truth compound_contains(const Shape& inner, const Shape& outer);

struct Moments {
  Scalar area;       ///< Steradians.
  Vector direction;  ///< Of the centroid; zero if there is none.
};

Moments compound_moments(const Shape& shape);

}  // namespace adql::geometry
