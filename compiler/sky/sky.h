#pragma once

#include <string_view>

#include "adql/compiler/compile.h"
#include "compiler/bound/tree.h"

// The last two lowerings. They take the two functions that geometry and matches leave behind:
//
//   separation(lon1, lat1, lon2, lat2)    the angle between two positions, in degrees
//   near(lon1, lat1, lon2, lat2, radius)  a hint that the conditions beside it imply this bound
//
// plan_sky_joins() reads bounds out of the conditions (bounds.h), and moves them in to the joins
// that they limit (push_bounds.h). A bound from a fixed centre is a cone (narrow_cones.h). A bound
// between two tables is a join: joins.h walks the FROM clause, and for each two parts of it
// (parts.h) pairing.h takes the first of these that applies.
//
//   When                                         The candidates come from           In
//   an equality fixes a unique key               that key; nothing is added
//   the engine is the embedded one               an index built in memory           kernels.h
//   a side has a zone, Q3C or pgSphere index,    probes of that index               probes.h
//     and is not far smaller than the other
//   the radius is a constant under 36 degrees    an equality on sky cells           cell_join.h
//   the radius is a sum of a share for each      the same, with a grid for each     reach.h,
//     side's rows, as in XMATCH                    class of radius                    passes.h
//   an OR has a bound in each branch             a join for each branch             alternatives.h
//   otherwise                                    all pairs, with a warning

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
