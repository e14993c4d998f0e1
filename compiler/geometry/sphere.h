#pragma once

#include "compiler/geometry/scalar.h"

namespace adql::geometry {

/// In radians: what lies this close to an edge is on it. It is ten times the spacing of doubles
/// near 360 degrees, and 1/50,000 of 0.1 milliarcsecond.
constexpr double tolerance = 1e-14;
/// Too small to change a length that matters, and large enough for no engine to underflow. It keeps
/// divisions and atan2 in their domains.
constexpr double epsilon = 1e-60;

/// Which side a shape's boundary counts to.
enum class Boundary { Inside, Outside };

/// How far, in radians, a shape is taken to reach beyond its boundary.
constexpr double margin(Boundary boundary) {
  return boundary == Boundary::Inside ? tolerance : -tolerance;
}

struct Vector {
  Scalar x, y, z;

  bool is_constant() const { return x.is_constant() && y.is_constant() && z.is_constant(); }
};

Vector operator+(const Vector& a, const Vector& b);
Vector operator-(const Vector& a, const Vector& b);
Vector operator-(const Vector& a);
Vector operator*(const Scalar& factor, const Vector& a);
Vector sum(const pool::vector<Vector>& terms);
Scalar dot(const Vector& a, const Vector& b);
Vector cross(const Vector& a, const Vector& b);
Scalar squared_length(const Vector& a);
Scalar length(const Vector& a);
/// The zero vector stays zero.
Vector normalised(const Vector& a);
/// a x b for unit vectors, keeping its precision however close they are.
Vector pole_of(const Vector& a, const Vector& b);
/// The angle between unit vectors in radians, precise from 0 to pi.
Scalar angle_between(const Vector& a, const Vector& b);
/// Whether that angle is at most `radius`.
Truth within(const Vector& a, const Vector& b, const Scalar& radius);

/// A place on the sky, both ways, so that each formula can take the form that suits it.
struct Position {
  Scalar lon, lat;  ///< Degrees.
  Vector vector;    ///< Of length 1.

  bool is_constant() const { return lon.is_constant() && lat.is_constant(); }
  Vector east() const;
  Vector north() const;
};

/// Catalogues mark an unknown position with a number such as -999. A longitude may be a few turns
/// out of its range, as a sum of several is, but beyond these limits it is such a mark.
constexpr double least_longitude = -720;
constexpr double greatest_longitude = 1440;

/// The latitude is beyond a pole, or the longitude beyond those limits; NULL for NULLs.
Truth is_off_sky(const Scalar& lon, const Scalar& lat);
/// The opposite, as plain comparisons.
Truth is_on_sky(const Scalar& lon, const Scalar& lat);
/// The same for numbers. NaN is not on the sky.
constexpr bool is_sky_position(double lon, double lat) {
  return lat >= -90 && lat <= 90 && lon >= least_longitude && lon <= greatest_longitude;
}

Position position_at(const Scalar& lon, const Scalar& lat);
/// The longitude is from 0 to 360.
Position position_of(const Vector& unit);
/// The same for a vector of any length but zero.
Position position_towards(const Vector& direction);

/// In degrees. Unless it is constant, a call of separation(), which compiler/sky expands.
Scalar separation(const Position& a, const Position& b);

}  // namespace adql::geometry
