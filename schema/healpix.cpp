#include "schema/healpix.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace adql::healpix {
namespace {

constexpr double degree = std::numbers::pi / 180;

std::int64_t quarter_of(double quarters) {
  return static_cast<std::int64_t>(std::floor(quarters)) & 3;
}

/// Moves bit i of the step that `along` lies in to place 2i.
std::int64_t spread_step(double along, int order) {
  const std::int64_t steps = std::int64_t{1} << order;
  std::int64_t bits =
      std::clamp(static_cast<std::int64_t>(along * static_cast<double>(steps)), {}, steps - 1);
  bits = (bits | bits << 16) & 0x0000ffff0000ffff;
  bits = (bits | bits << 8) & 0x00ff00ff00ff00ff;
  bits = (bits | bits << 4) & 0x0f0f0f0f0f0f0f0f;
  bits = (bits | bits << 2) & 0x3333333333333333;
  return (bits | bits << 1) & 0x5555555555555555;
}

}  // namespace

double angle_between(const Direction& a, const Direction& b) {
  const auto haversine = [](double angle) { return std::pow(std::sin(angle * degree / 2), 2); };
  const double total = haversine(a.lat - b.lat) + std::cos(a.lat * degree) *
                                                      std::cos(b.lat * degree) *
                                                      haversine(a.lon - b.lon);
  return 2 * std::asin(std::sqrt(std::clamp(total, 0.0, 1.0))) / degree;
}

std::array<Cell, 4> Cell::children() const {
  return {{{order + 1, 4 * index},
           {order + 1, 4 * index + 1},
           {order + 1, 4 * index + 2},
           {order + 1, 4 * index + 3}}};
}

Direction Cell::centre() const {
  const std::int64_t face = index >> (2 * order);
  double east = 0.5;
  double west = 0.5;
  for (int bit = 0; bit < order; ++bit) {
    east += static_cast<double>(((index >> (2 * bit)) & 1) << bit);
    west += static_cast<double>(((index >> (2 * bit + 1)) & 1) << bit);
  }
  // In units of 45 degrees, in which a face is a diamond that is 2 wide and 2 high.
  const std::int64_t row = face / 4;
  const auto middle = static_cast<double>(2 * (face % 4) + (row == 1 ? 0 : 1));
  const double across = std::ldexp(east - west, -order);
  const double height = std::ldexp(east + west, -order) - static_cast<double>(row);
  if (std::abs(height) <= 1) return {(middle + across) * 45, std::asin(height * 2 / 3) / degree};
  const double narrowing = 2 - std::abs(height);
  const double from_pole = 2 * std::asin(narrowing / std::sqrt(6.0)) / degree;
  return {(middle + across / narrowing) * 45, std::copysign(90 - from_pole, height)};
}

double Cell::reach() const {
  return std::ldexp(1.1 / degree, -order);  // The worst cell needs 1.07 radians.
}

std::vector<Cell> base_cells() {
  std::vector<Cell> cells;
  for (std::int64_t face = 0; face < 12; ++face) cells.push_back({0, face});
  return cells;
}

FacePlace::FacePlace(const Direction& place) {
  const double quarters = (std::abs(place.lon) < 360 ? place.lon : std::fmod(place.lon, 360)) / 90;
  if (std::abs(place.lat) < 41.8103148957) {  // A hair under asin(2/3).
    const double height = 0.75 * std::sin(place.lat * degree);
    const double rising = quarters + 0.5 - height;
    const double falling = quarters + 0.5 + height;
    const auto row = static_cast<std::int64_t>(1 + std::floor(rising) - std::floor(falling));
    face_ = 4 * row + quarter_of(std::min(rising, falling));
    x_ = falling - std::floor(falling);
    y_ = 1 - (rising - std::floor(rising));
    return;
  }
  const double width = std::sqrt(6) * std::sin((45 - std::abs(place.lat) / 2) * degree);
  const double share = quarters - std::floor(quarters);
  const bool is_north = place.lat > 0;
  face_ = (is_north ? 0 : 8) + quarter_of(quarters);
  x_ = is_north ? 1 - (1 - share) * width : share * width;
  y_ = is_north ? 1 - share * width : (1 - share) * width;
}

Cell FacePlace::cell(int order) const {
  return {order, (face_ << (2 * order)) + spread_step(x_, order) + 2 * spread_step(y_, order)};
}

double FacePlace::room(int order) const {
  const auto steps = static_cast<double>(std::int64_t{1} << order);
  const auto to_side = [&](double along) {
    const double share =
        along * steps - static_cast<double>(static_cast<std::int64_t>(along * steps));
    return std::min(share, 1 - share);
  };
  // Nowhere does x or y change by more than 1.5 in a radian.
  return std::min(to_side(x_), to_side(y_)) / (steps * 1.6 * degree);
}

}  // namespace adql::healpix
