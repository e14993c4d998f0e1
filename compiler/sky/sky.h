#pragma once

#include <string_view>

#include "compiler/bound/tree.h"
#include "compiler/context.h"
#include "compiler/target.h"

// The last two lowerings. They take the two functions that geometry and matches leave behind:
//
//   separation(lon1, lat1, lon2, lat2)    the angle between two positions, in degrees
//   near(lon1, lat1, lon2, lat2, radius)  a hint that the conditions beside it imply this bound

namespace adql {

/// The zone index is a B-tree on the zone of a row's latitude and on its longitude. Where an engine
/// indexes expressions, a query must spell the keys just as the index does.
constexpr int zones_per_degree = 120;
constexpr std::string_view zone_key = "FLOOR({0} * 120)";
constexpr std::string_view wrapped_lon_key = "{0} - 360 * FLOOR({0} / 360)";

/// Gives each cone and positional join a cheap way to find its candidates. The conditions as
/// written still decide. Warns of a join that must try all pairs.
void plan_sky_joins(bound::Program& program, const Target& target, Context& context);

/// Writes each separation() as arithmetic, and erases each near().
void expand_separations(bound::Program& program, const Target& target, Context& context);

}  // namespace adql
