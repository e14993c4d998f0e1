#include "runtime/engines/sky/point_index.h"

#include <sys/mman.h>

#include <algorithm>
#include <cmath>
#include <future>
#include <memory>
#include <numbers>
#include <numeric>

#include "compiler/geometry/sphere.h"

namespace adql {
namespace {

constexpr double units_per_degree = 4294967296.0 / 360;
constexpr std::int64_t pole = std::int64_t{1} << 30;
constexpr int zone_bits = 17;  // 40 arcseconds
/// Covers the rounding of two positions to whole units.
constexpr double rounding_slack = 3 / units_per_degree;
constexpr std::size_t worth_a_thread = 100000;

std::uint32_t lon_units(double lon) {
  const double wrapped = std::abs(lon) <= 360 ? lon : std::fmod(lon, 360);
  return static_cast<std::uint32_t>(static_cast<std::int64_t>(wrapped * units_per_degree));
}

std::int32_t lat_units(double lat) {
  return static_cast<std::int32_t>(lat * units_per_degree);
}

std::size_t zone_at(std::int64_t lat) {
  return static_cast<std::size_t>((std::clamp(lat, -pole, pole) + pole) >> zone_bits);
}

/// Each group's reaches are up to eight times the last one's, from 3 arcseconds.
std::size_t group_of(double reach) {
  std::size_t group = 0;
  for (; reach > 3.0 / 3600; reach /= 8) ++group;
  return group;
}

/// Searches touch the array all over, and with small pages each would also miss the TLB.
void ask_for_huge_pages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t size) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t huge_page = std::size_t{1} << 21U;
  if (std::align(huge_page, huge_page, start, size) != nullptr)
    madvise(start, size - size % huge_page, MADV_HUGEPAGE);
#endif
}

/// The first point at or east of `lon`. Starting where it would be if the points were evenly spread
/// mostly reads one or two cache lines.
template <typename Point>
const Point* first_from(const Point* begin, const Point* end, std::uint32_t lon) {
  const auto is_west = [lon](const Point& point) { return point.lon < lon; };
  const Point* low = begin + (((end - begin) * std::int64_t{lon}) >> 32);
  const Point* high = low;
  for (std::ptrdiff_t step = 4; high != end && is_west(*high); step *= 2) {
    low = high;
    high += std::min(step, end - high);
  }
  for (std::ptrdiff_t step = 4; low != begin && !is_west(low[-1]); step *= 2) {
    high = low;
    low -= std::min(step, low - begin);
  }
  return std::partition_point(low, high, is_west);
}

}  // namespace

void PointIndex::add(std::uint32_t row, double lon, double lat, double reach) {
  if (!geometry::is_sky_position(lon, lat)) return;
  const auto stored = static_cast<float>(std::clamp(reach, 0.0, 180.0) * (1 + 1e-6));
  Group& group = groups_.at(group_of(stored));
  group.unsorted.push_back({lon_units(lon), lat_units(lat), row, stored});
  group.reach = std::max<double>(group.reach, stored);
}

void PointIndex::sort() {
  for (Group& group : groups_) {
    if (!group.unsorted.empty()) group.sort();
  }
}

void PointIndex::find(double lon, double lat, double radius,
                      std::vector<std::uint32_t>& rows) const {
  if (!geometry::is_sky_position(lon, lat)) return;
  const Point centre{lon_units(lon), lat_units(lat), 0, 0};
  for (const Group& group : groups_) {
    if (!group.points.empty())
      group.find(centre, std::clamp(radius, 0.0, 180.0) + rounding_slack, rows);
  }
}

void PointIndex::Group::sort() {
  zone_starts.assign(zone_at(pole) + 2, 0);
  for (const Point& point : unsorted) ++zone_starts[zone_at(point.lat) + 1];
  std::partial_sum(zone_starts.begin(), zone_starts.end(), zone_starts.begin());
  points.reserve(unsorted.size());
  ask_for_huge_pages(points.data(), unsorted.size() * sizeof(Point));
  points.resize(unsorted.size());
  std::vector<std::uint32_t> next = zone_starts;
  for (; !unsorted.empty(); unsorted.pop_front())
    points[next[zone_at(unsorted.front().lat)]++] = unsorted.front();

  const auto sort_every_other_zone = [this](std::size_t first) {
    for (std::size_t zone = first; zone + 1 < zone_starts.size(); zone += 2) {
      std::sort(points.data() + zone_starts[zone], points.data() + zone_starts[zone + 1],
                [](const Point& a, const Point& b) { return a.lon < b.lon; });
    }
  };
  auto odd = std::async(points.size() < worth_a_thread ? std::launch::deferred : std::launch::async,
                        sort_every_other_zone, 1);
  sort_every_other_zone(0);
  odd.get();
}

void PointIndex::Group::find(const Point& centre, double radius,
                             std::vector<std::uint32_t>& rows) const {
  const double height = (radius + reach) * units_per_degree;
  const double room = static_cast<double>(pole - std::abs(centre.lat)) - height;
  // cos(lat) >= 1 - |lat| / 90 limits how far the circle reaches in longitude.
  const double half_width = room > height / 2 ? height * pole / room : 2.0 * pole;
  const auto width = static_cast<std::uint32_t>(std::min(2 * half_width + 2, 4294967295.0));
  const std::uint32_t west = centre.lon - width / 2;
  const auto take = [&](const Point* point, const Point* end) {
    for (; point != end && point->lon - west <= width; ++point) {
      if (are_close(centre, *point, radius + point->reach)) rows.push_back(point->row);
    }
  };
  const std::size_t last = zone_at(centre.lat + static_cast<std::int64_t>(height) + 1);
  for (std::size_t zone = zone_at(centre.lat - static_cast<std::int64_t>(height) - 1); zone <= last;
       ++zone) {
    const Point* begin = points.data() + zone_starts[zone];
    const Point* end = points.data() + zone_starts[zone + 1];
    const Point* first = first_from(begin, end, west);
    take(first, end);
    if (west + width < west) take(begin, first);
  }
}

bool PointIndex::are_close(const Point& a, const Point& b, double radius) {
  const double up = std::abs(static_cast<double>(a.lat) - b.lat);
  const double across = static_cast<std::int32_t>(a.lon - b.lon);
  const double limit = radius * units_per_degree;
  if (up > limit) return false;
  if (radius >= 180 || up * up + across * across <= limit * limit) return true;
  constexpr double radians = std::numbers::pi / 2 / pole;
  const auto haversine = [](double units) { return std::pow(std::sin(units * radians / 2), 2); };
  return haversine(up) +
             std::cos(a.lat * radians) * std::cos(b.lat * radians) * haversine(across) <=
         haversine(limit) * (1 + 1e-12);
}

}  // namespace adql
