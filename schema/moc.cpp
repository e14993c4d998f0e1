#include "schema/moc.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numbers>

#include "base/diagnostic.h"

namespace adql {
namespace {

constexpr int deepest_order = 29;
constexpr double radians_in_degree = std::numbers::pi / 180;

std::int64_t deepest_cells_in(int order) {
  return std::int64_t{1} << (2 * (deepest_order - order));
}

struct CellCentre {
  double lon, lat;  ///< Radians.
};

/// Gorski et al. 2005, ApJ 622, 759: a cell's place in the projected plane, then on the sphere.
CellCentre centre_of_cell(int order, std::int64_t cell) {
  const std::int64_t face = cell >> (2 * order);
  double east = 0.5;
  double west = 0.5;
  for (int bit = 0; bit < order; ++bit) {
    east += static_cast<double>(((cell >> (2 * bit)) & 1) << bit);
    west += static_cast<double>(((cell >> (2 * bit + 1)) & 1) << bit);
  }
  // In units of 45 degrees, in which a face is a diamond that is 2 wide and 2 high.
  const std::int64_t row = face / 4;
  const auto middle = static_cast<double>(2 * (face % 4) + (row == 1 ? 0 : 1));
  const double across = std::ldexp(east - west, -order);
  const double height = std::ldexp(east + west, -order) - static_cast<double>(row);
  constexpr double unit = std::numbers::pi / 4;
  if (std::abs(height) <= 1) return {(middle + across) * unit, std::asin(height * 2 / 3)};
  const double narrowing = 2 - std::abs(height);
  const double from_pole = 2 * std::asin(narrowing / std::sqrt(6.0));
  return {(middle + across / narrowing) * unit, std::copysign(2 * unit - from_pole, height)};
}

}  // namespace

struct Moc::Cone {
  double lon, lat, radius;  ///< Radians.
};

Moc::Moc(std::string_view ascii) {
  const char* at = ascii.data();
  const char* const end = at + ascii.size();
  const auto fail = [&] {
    return Error("bad-coverage"_code,
                 fmt::format("the coverage is not a MOC at character {}", at - ascii.data() + 1),
                 "write order/cell or order/first-last, such as '3/1-5 4/30'");
  };
  const auto number = [&] {
    std::int64_t value = 0;
    const auto [stop, error] = std::from_chars(at, end, value);
    if (error != std::errc() || value < 0) throw fail();
    at = stop;
    return value;
  };
  const auto take = [&](char c) { return at != end && *at == c && ++at; };

  std::vector<std::pair<std::int64_t, std::int64_t>> written;
  int order = -1;
  while (at != end) {
    if (take(' ') || take(',') || take('\n') || take('\r') || take('\t')) continue;
    const std::int64_t first = number();
    if (take('/')) {
      if (first > deepest_order) throw fail();
      order = static_cast<int>(first);
      continue;
    }
    const std::int64_t last = take('-') ? number() : first;
    if (order < 0 || last < first || last >= std::int64_t{12} << (2 * order)) throw fail();
    written.emplace_back(first * deepest_cells_in(order), (last + 1) * deepest_cells_in(order));
  }
  std::ranges::sort(written);
  for (const auto& range : written) {
    if (ranges_.empty() || range.first > ranges_.back().second) ranges_.push_back(range);
    ranges_.back().second = std::max(ranges_.back().second, range.second);
  }
}

bool Moc::may_overlap(double lon, double lat, double radius) const {
  const Cone cone{lon * radians_in_degree, lat * radians_in_degree, radius * radians_in_degree};
  for (std::int64_t face = 0; face < 12; ++face) {
    if (may_overlap(cone, 0, face)) return true;
  }
  return false;
}

bool Moc::may_overlap(const Cone& cone, int order, std::int64_t cell) const {
  const std::int64_t first = cell * deepest_cells_in(order);
  const auto range =
      std::ranges::upper_bound(ranges_, first, {}, [](const auto& one) { return one.second; });
  if (range == ranges_.end() || range->first >= first + deepest_cells_in(order)) return false;

  const CellCentre centre = centre_of_cell(order, cell);
  const auto haversine = [](double angle) { return std::pow(std::sin(angle / 2), 2); };
  const double chord = haversine(centre.lat - cone.lat) +
                       std::cos(centre.lat) * std::cos(cone.lat) * haversine(centre.lon - cone.lon);
  const double apart = 2 * std::asin(std::sqrt(std::clamp(chord, 0.0, 1.0)));
  // No point of a cell is more than 1.07 / 2^order radians from its centre.
  const double reach = std::ldexp(1.1, -order);
  if (apart > cone.radius + reach) return false;
  if (apart <= cone.radius || reach < std::max(cone.radius / 100, 1e-7)) return true;
  for (std::int64_t child = 4 * cell; child < 4 * cell + 4; ++child) {
    if (may_overlap(cone, order + 1, child)) return true;
  }
  return false;
}

}  // namespace adql
