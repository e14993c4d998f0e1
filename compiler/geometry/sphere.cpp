#include "compiler/geometry/sphere.h"

#include <cmath>

#include "compiler/bound/build.h"

namespace adql::geometry {
namespace {

double constant_separation(const Position& a, const Position& b) {
  // Along a meridian or the equator the answer is exact, as a reader expects of round numbers.
  const double across = std::abs(std::remainder(a.lon.value() - b.lon.value(), 360));
  const bool polar = std::abs(a.lat.value()) == 90 || std::abs(b.lat.value()) == 90;
  if (across == 0 || polar) return std::abs(a.lat.value() - b.lat.value());
  if (a.lat.is(0) && b.lat.is(0)) return across;
  return degrees(angle_between(a.vector, b.vector)).value();
}

}  // namespace

Vector operator+(const Vector& a, const Vector& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}

Vector operator-(const Vector& a, const Vector& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}

Vector operator-(const Vector& a) {
  return {-a.x, -a.y, -a.z};
}

Vector operator*(const Scalar& factor, const Vector& a) {
  return {factor * a.x, factor * a.y, factor * a.z};
}

Vector sum(const pool::vector<Vector>& terms) {
  pool::vector<Scalar> x, y, z;
  for (const Vector& term : terms) {
    x.push_back(term.x);
    y.push_back(term.y);
    z.push_back(term.z);
  }
  return {sum(x), sum(y), sum(z)};
}

Scalar dot(const Vector& a, const Vector& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

Vector cross(const Vector& a, const Vector& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

Scalar squared_length(const Vector& a) {
  return square(a.x) + square(a.y) + square(a.z);
}

Scalar length(const Vector& a) {
  return root(squared_length(a));
}

Vector normalised(const Vector& a) {
  const Scalar size = length(a) + epsilon;
  return {a.x / size, a.y / size, a.z / size};
}

Vector pole_of(const Vector& a, const Vector& b) {
  return cross(a, b - a);
}

Scalar angle_between(const Vector& a, const Vector& b) {
  return 2 * angle_of(length(a - b), length(a + b));
}

Truth within(const Vector& a, const Vector& b, const Scalar& radius) {
  if (!radius.is_constant() || radius.value() > 2) return angle_between(a, b) <= radius;
  if (radius.value() < 0) return false;
  return squared_length(a - b) <= square(2 * sine(radius / 2));
}

Vector Position::east() const {
  return {-sine(radians(lon)), cosine(radians(lon)), 0};
}

Vector Position::north() const {
  const Scalar down = -sine(radians(lat));
  return {down * cosine(radians(lon)), down * sine(radians(lon)), cosine(radians(lat))};
}

Truth is_off_sky(const Scalar& lon, const Scalar& lat) {
  return magnitude(lat) > 90 || lon < least_longitude || lon > greatest_longitude;
}

Truth is_on_sky(const Scalar& lon, const Scalar& lat) {
  // The upper limit is first because it stops a NaN, which then needs no test of its own.
  return magnitude(lat) <= 90 && lon <= greatest_longitude && lon >= least_longitude;
}

Position position_at(const Scalar& lon, const Scalar& lat) {
  const Scalar out = cosine(radians(lat));
  return {lon, lat, {out * cosine(radians(lon)), out * sine(radians(lon)), sine(radians(lat))}};
}

Position position_of(const Vector& unit) {
  Position position = position_towards(unit);
  position.vector = unit;
  return position;
}

Position position_towards(const Vector& direction) {
  const auto& [x, y, z] = direction;
  // Half a turn from the opposite direction gives 0 to 360 with no CASE. The epsilons keep atan2
  // from (0, 0) at the poles, and make a longitude of exactly 0 come out as 0 rather than 360.
  const Scalar lon = 180 - degrees(angle_of(y + epsilon * epsilon, -epsilon - x));
  const Scalar lat = degrees(angle_of(z, root(square(x) + square(y)) + epsilon));
  return {lon, lat, normalised(direction)};
}

Scalar separation(const Position& a, const Position& b) {
  if (a.is_constant() && b.is_constant()) return constant_separation(a, b);
  return Scalar::per_row(bound::function("separation", Type::Double,
                                         {a.lon.expr(), a.lat.expr(), b.lon.expr(), b.lat.expr()}));
}

}  // namespace adql::geometry
