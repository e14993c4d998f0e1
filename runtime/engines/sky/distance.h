#pragma once

namespace adql {

/// The angle between two positions that are on the sky, all in degrees. It takes the same steps as
/// the SQL of compiler/sky/separation.cpp, so that both keep the same points on a circle's edge.
double sky_distance(double lon1, double lat1, double lon2, double lat2);

}  // namespace adql
