#pragma once

#include <optional>
#include <vector>

#include "compiler/geometry/cones.h"
#include "plan/tiles/join_leaves.h"

namespace adql::tiles {

/// A leaf whose rows play a part in the result only within `margin` degrees of the first leaf's.
struct PlacedLeaf {
  JoinLeaf leaf;
  geometry::Spot spot;  ///< It reads this leaf alone.
  bound::ExprPtr margin;
};

/// The leaves in an order that starts with a required one, and in which each is linked to one
/// before it. Nothing if their conditions do not link them all.
std::optional<std::vector<PlacedLeaf>> place_leaves(const bound::Program& program,
                                                    const std::vector<JoinLeaf>& leaves);

}  // namespace adql::tiles
