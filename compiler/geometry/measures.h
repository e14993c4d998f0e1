#pragma once

#include <optional>

#include "compiler/geometry/shape.h"

// What can be said of one shape. Where it is NULL, the answers mean nothing.

namespace adql::geometry {

/// In square degrees.
Scalar area(const Shape& shape);
/// A point, which is NULL where the shape is.
Shape centroid(const Shape& shape);

/// A circle that takes in the whole of a shape.
struct Bounds {
  Position centre;
  Scalar radius;  ///< Degrees.
};

/// Gives nothing for a stored shape, or one that is mostly sky.
std::optional<Bounds> bounds_of(const Shape& shape);

}  // namespace adql::geometry
