#pragma once

#include "adql/plan/exec_plan.h"
#include "compiler/bound/tree.h"
#include "dialects/plain_adql/features.h"

// A cover is a simple test that every position in a cone passes, and that a node's index can serve.
// The exact test is made later, so a cover may let other rows through.

namespace adql::planning {

/// In degrees, for services whose own test of a cone is not exact.
constexpr double cone_margin = 1e-6;

/// The same part of the sky, in numbers that any engine takes as constants.
Disc within_bounds(const Disc& cone);
/// The most degrees of longitude between the cone's centre and its edge; 180 if it holds a pole.
double half_width(const Disc& cone);
double share_of_sky(double radius);

// In these, `position` and `centre` are each a longitude and a latitude.

bound::ExprPtr in_cone(const bound::Exprs& position, const bound::Exprs& centre,
                       const bound::ExprPtr& radius);
/// Ranges of both coordinates. They hold whichever turn a stored longitude is in.
bound::ExprPtr in_ranges(const bound::Exprs& position, const bound::Exprs& centre,
                         const bound::ExprPtr& radius, const bound::ExprPtr& width);
/// A cone if the node can be trusted with it, and otherwise ranges.
bound::ExprPtr cover(const PlanNode& node, const Features& features, const bound::Exprs& position,
                     const Disc& cone);

}  // namespace adql::planning
