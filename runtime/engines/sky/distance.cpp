#include "runtime/engines/sky/distance.h"

#include <cmath>
#include <numbers>

namespace adql {
namespace {

struct SineAndCosine {
  double sine;
  double cosine;
};

/// The angles of a join are tiny, and for those the series' next terms are far below the last bit.
SineAndCosine of_angle(double x) {
  if (std::abs(x) < 1e-5) return {x - x * x * x / 6, 1 - x * x / 2};
  return {std::sin(x), std::cos(x)};
}

}  // namespace

double sky_distance(double lon1, double lat1, double lon2, double lat2) {
  const double apart = std::abs(lon1 - lon2);
  const double gap = apart < 179 ? apart : std::abs(apart - 360 * std::floor(apart / 360 + 0.5));
  if (gap == 0 || std::abs(lat1) == 90 || std::abs(lat2) == 90) return std::abs(lat1 - lat2);
  if (lat1 == 0 && lat2 == 0) return gap;

  constexpr double half = std::numbers::pi / 360;
  const SineAndCosine across = of_angle((lon1 - lon2) * half);
  const SineAndCosine up = of_angle((lat1 - lat2) * half);
  const SineAndCosine middle = of_angle((lat1 + lat2) * half);
  const auto length = [](double a, double b) { return std::sqrt(a * a + b * b); };
  const double sine = length(up.sine * across.cosine, middle.cosine * across.sine);
  const double cosine = length(up.cosine * across.cosine, middle.sine * across.sine);
  return std::atan2(sine, cosine) * (360 / std::numbers::pi);
}

}  // namespace adql
