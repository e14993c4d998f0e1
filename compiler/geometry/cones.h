#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "compiler/bound/tree.h"
#include "compiler/geometry/frames.h"
#include "schema/moc.h"

// What a bound condition, not yet lowered, says about where positions are.

namespace adql::geometry {

/// A per-row position.
struct Spot {
  bound::ExprPtr lon, lat;
  Frame frame;
};

/// A spot lies within `radius` degrees of `centre`, which is a constant in the spot's frame.
struct Cone {
  Spot spot;
  Position centre;
  double radius = 0;
};

/// Two spots lie within `reach` degrees of each other.
struct Link {
  Spot a, b;
  bound::ExprPtr reach;
  bool inclusive = true;
  bool exact = false;  ///< The condition says no more than this.
};

/// A change of frame stretches no angle by more, and only FK4's E-terms stretch any.
constexpr double most_stretch = 1.00001;

/// What one condition of CONTAINS, INTERSECTS or DISTANCE implies. The spot is in one of the cones,
/// which lie around a constant shape. Only a MOC has several.
std::vector<Cone> cones_in(const bound::Program& program, const bound::ExprPtr& condition);
/// The same as a MOC that holds the spot, in its frame.
std::optional<std::pair<Spot, Moc>> cells_in(const bound::Program& program,
                                             const bound::ExprPtr& condition);
std::optional<Link> link_in(const bound::Program& program, const bound::ExprPtr& condition);

}  // namespace adql::geometry
