#include "runtime/engines/sky/point_index.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "compiler/geometry/sphere.h"
#include "runtime/io/parallel.h"

namespace adql {
namespace {

constexpr double units_per_degree = 4294967296.0 / 360;
constexpr double pole = 90 * units_per_degree;
/// In units. Covers the rounding of two positions.
constexpr double rounding_slack = 3;
constexpr std::size_t worth_a_thread = 50'000;

std::uint32_t lon_units(double lon) {
  return static_cast<std::uint32_t>(static_cast<std::int64_t>(lon * units_per_degree));
}

std::int32_t lat_units(double lat) {
  return static_cast<std::int32_t>(lat * units_per_degree);
}

double radius_units(double radius) {
  return std::clamp(radius, 0.0, 180.0) * units_per_degree * (1 + 1e-6);
}

bool is_on_sky(const SkyCircle& circle) {
  return geometry::is_sky_position(circle.lon, circle.lat) && !std::isnan(circle.radius);
}

/// Each group's radii are up to eight times the last one's, from 4 arcseconds.
std::size_t group_of(double radius) {
  std::size_t group = 0;
  for (; radius > 4 * units_per_degree / 3600; radius /= 8) ++group;
  return group;
}

/// A little less than the cosine of a latitude, and 0 from a pole on.
double cosine_at_least(double lat) {
  if (lat >= pole) return 0;
  const double x = lat * (std::numbers::pi / 2 / pole);
  const double xx = x * x;
  const double series = 1 - xx * (1.0 / 2 - xx * (1.0 / 24 - xx * (1.0 / 720)));
  return std::max(series, 1 - lat * (1 / pole));
}

}  // namespace

/// Where one group's points must be sought for one circle. No path within the circle comes nearer
/// to a pole than its edge does, so `squeeze` times a gap in longitude is never more than the
/// angle.
struct PointIndex::Search {
  std::uint32_t lon;
  std::int32_t lat;
  double radius;
  double squeeze;
  std::uint32_t west;
  std::uint32_t width;
  std::uint32_t first_zone = 0;
  std::uint32_t end_zone = 0;

  bool meets(const Point& point) const {
    const double up = static_cast<double>(point.lat) - lat;
    const double across = static_cast<std::int32_t>(point.lon - lon) * squeeze;
    const double limit = radius + point.radius;
    return up * up + across * across <= limit * limit;
  }
};

void PointIndex::add(std::span<const SkyCircle> circles, std::uint32_t first_row) {
  auto* const first = reinterpret_cast<Point*>(arena_.allocate(circles.size() * sizeof(Point)));
  Point* last = first;
  for (const SkyCircle& circle : circles) {
    const std::uint32_t row = first_row++;
    if (!is_on_sky(circle)) continue;
    *last++ = {lon_units(circle.lon), lat_units(circle.lat), row,
               static_cast<float>(radius_units(circle.radius))};
  }
  Point* begin = first;
  for (std::size_t number = 0; begin != last; ++number) {
    Point* const end =
        std::partition(begin, last, [&](const Point& p) { return group_of(p.radius) == number; });
    const std::span<const Point> points(std::exchange(begin, end), end);
    if (points.empty()) continue;
    const auto [south, north] = std::ranges::minmax(points, {}, &Point::lat);
    const float radius = std::ranges::max(points, {}, &Point::radius).radius;

    const std::lock_guard lock(mutex_);
    Group& group = groups_.at(number);
    group.unsorted.push_back(points);
    group.size += points.size();
    group.south = std::min(group.south, south.lat);
    group.north = std::max(group.north, north.lat);
    group.radius = std::max<double>(group.radius, radius);
  }
}

void PointIndex::sort(std::size_t threads) {
  for (Group& group : groups_) {
    if (group.size == 0) continue;
    const std::size_t helpful = std::min(threads, group.size / worth_a_thread + 1);
    group.sort_zones(group.sort_into_zones(budget_, helpful), budget_, helpful);
  }
  arena_.clear();
}

// Each search would wait for memory twice: for its bucket, and then for its points. Taking a few
// dozen through each of those steps together lets the waits overlap.
void PointIndex::find(std::span<const SkyCircle> circles, std::vector<std::uint32_t>& rows,
                      std::vector<std::size_t>& ends) const {
  constexpr std::size_t together = 64;
  std::vector<const Group*> groups;
  for (const Group& group : groups_) {
    if (group.size > 0) groups.push_back(&group);
  }
  std::vector<Search> searches(together * groups.size());
  std::array<const std::uint32_t*, together> buckets{};
  while (!circles.empty()) {
    const std::size_t count = std::min(together, circles.size());
    for (std::size_t g = 0; g < groups.size(); ++g) {
      const Group& group = *groups[g];
      for (std::size_t i = 0; i < count; ++i) {
        const Search& search = searches[g * together + i] = group.plan(circles[i]);
        buckets[i] = group.bucket_starts->as<std::uint32_t>() +
                     group.zones[search.first_zone].bucket_of(search.west);
        __builtin_prefetch(buckets[i]);
      }
      for (std::size_t i = 0; i < count; ++i) {
        __builtin_prefetch(group.points->as<Point>() + buckets[i][0]);
        __builtin_prefetch(group.points->as<Point>() + buckets[i][1]);
      }
    }
    for (std::size_t i = 0; i < count; ++i) {
      for (std::size_t g = 0; g < groups.size(); ++g)
        groups[g]->find(searches[g * together + i], rows);
      ends.push_back(rows.size());
    }
    circles = circles.subspan(count);
  }
}

std::uint32_t PointIndex::Zone::bucket_of(std::uint32_t lon) const {
  const double offset = static_cast<double>(std::max(lon, west) - west) * buckets_per_unit;
  return first_bucket + static_cast<std::uint32_t>(std::min<double>(offset, buckets - 1));
}

std::size_t PointIndex::Group::strip_of(std::int64_t lat) const {
  return static_cast<std::size_t>(std::clamp<std::int64_t>(lat, south, north) - south) >>
         strip_bits;
}

/// Gives where each zone starts among the points, and then where the last ends.
std::vector<std::uint32_t> PointIndex::Group::sort_into_zones(MemoryBudget& budget,
                                                              std::size_t threads) {
  const std::size_t most_strips = std::min<std::size_t>(size, 1U << 16U);
  while (strip_of(north) >= most_strips) ++strip_bits;
  zone_of_strip.resize(strip_of(north) + 1);
  const auto for_each_point = [&](std::size_t thread, const auto& action) {
    for (std::size_t i = thread; i < unsorted.size(); i += threads) {
      for (const Point& point : unsorted[i]) action(point);
    }
  };
  std::vector counts(threads, std::vector<std::uint32_t>(zone_of_strip.size()));
  for_each_in_parallel(threads, threads, [&](std::size_t thread) {
    for_each_point(thread, [&](const Point& point) { ++counts[thread][strip_of(point.lat)]; });
  });

  const auto zone_size = static_cast<std::uint32_t>(std::sqrt(size) / 2) + 1;
  std::vector<std::uint32_t> starts{0};
  std::vector<std::vector<std::uint32_t>> next(threads);  // Each thread's place in each zone.
  std::vector<std::uint32_t> in_zone(threads);
  for (std::size_t strip = 0; strip < zone_of_strip.size(); ++strip) {
    zone_of_strip[strip] = static_cast<std::uint16_t>(starts.size() - 1);
    for (std::size_t thread = 0; thread < threads; ++thread)
      in_zone[thread] += counts[thread][strip];
    if (std::reduce(in_zone.begin(), in_zone.end()) < zone_size && strip + 1 < zone_of_strip.size())
      continue;
    starts.push_back(starts.back());
    for (std::size_t thread = 0; thread < threads; ++thread) {
      next[thread].push_back(starts.back());
      starts.back() += std::exchange(in_zone[thread], 0);
    }
  }

  auto* const sorted = points.emplace(size * sizeof(Point), budget).as<Point>();
  for_each_in_parallel(threads, threads, [&](std::size_t thread) {
    for_each_point(thread, [&](const Point& point) {
      sorted[next[thread][zone_of_strip[strip_of(point.lat)]]++] = point;
    });
  });
  return starts;
}

void PointIndex::Group::sort_zones(const std::vector<std::uint32_t>& starts, MemoryBudget& budget,
                                   std::size_t threads) {
  std::uint32_t buckets = 0;
  for (std::size_t i = 0; i + 1 < starts.size(); ++i) {
    zones.push_back({.first_bucket = buckets, .buckets = (starts[i + 1] - starts[i]) / 2 + 1});
    buckets += zones.back().buckets;
  }
  bucket_starts.emplace((buckets + std::size_t{1}) * sizeof buckets, budget)
      .as<std::uint32_t>()[buckets] = starts.back();
  const std::size_t shares = 8 * threads;
  for_each_in_parallel(shares, threads, [&](std::size_t share) {
    std::vector<Point> scratch;
    for (std::size_t i = zones.size() * share / shares; i < zones.size() * (share + 1) / shares;
         ++i)
      sort_zone(zones[i], starts[i], starts[i + 1], scratch);
  });
}

/// A counting sort into buckets leaves little for a comparing one to do.
void PointIndex::Group::sort_zone(Zone& zone, std::uint32_t begin, std::uint32_t end,
                                  std::vector<Point>& scratch) const {
  auto* const all = points->as<Point>();
  scratch.assign(all + begin, all + end);
  const auto [west, east] = std::ranges::minmax(scratch, {}, &Point::lon);
  zone.west = west.lon;
  zone.buckets_per_unit = static_cast<float>(zone.buckets / (east.lon - west.lon + 1.0));

  auto* const starts = bucket_starts->as<std::uint32_t>();
  const std::span own(starts + zone.first_bucket, zone.buckets);
  for (const Point& point : scratch) ++starts[zone.bucket_of(point.lon)];
  const std::uint32_t fullest = std::ranges::max(own);
  own.front() += begin;
  std::partial_sum(own.begin(), own.end(), own.begin());
  for (const Point& point : scratch) all[--starts[zone.bucket_of(point.lon)]] = point;

  const auto is_before = [](const Point& a, const Point& b) { return a.lon < b.lon; };
  if (fullest > 32) return std::sort(all + begin, all + end, is_before);
  for (Point* next = all + begin + 1; next < all + end; ++next) {
    for (Point* at = next; at > all + begin && is_before(*at, at[-1]); --at) std::swap(*at, at[-1]);
  }
}

PointIndex::Search PointIndex::Group::plan(const SkyCircle& circle) const {
  if (!is_on_sky(circle)) return {};
  Search search{lon_units(circle.lon), lat_units(circle.lat),
                radius_units(circle.radius) + rounding_slack};
  const double height = search.radius + radius;
  if (search.lat + height < south || search.lat - height > north) return {};
  search.squeeze = cosine_at_least(std::abs(search.lat) + height);
  const double half_width = height < 2 * pole * search.squeeze ? height / search.squeeze : 2 * pole;
  search.width = static_cast<std::uint32_t>(std::min(2 * half_width + 2, 4294967295.0));
  search.west = search.lon - search.width / 2;
  const auto reach = static_cast<std::int64_t>(height) + 1;
  search.first_zone = zone_of_strip[strip_of(search.lat - reach)];
  search.end_zone = zone_of_strip[strip_of(search.lat + reach)] + 1U;
  return search;
}

void PointIndex::Group::find(const Search& search, std::vector<std::uint32_t>& rows) const {
  const auto* const all = points->as<const Point>();
  const auto* const starts = bucket_starts->as<const std::uint32_t>();
  const auto take = [&](const Zone& zone, std::uint32_t west, std::uint32_t east) {
    const Point* point = all + starts[zone.bucket_of(west)];
    const Point* end = all + starts[zone.bucket_of(east) + 1];
    if (end - point > 16)
      point = std::partition_point(point, end, [&](const Point& p) { return p.lon < west; });
    if (end - point > 16)
      end = std::partition_point(point, end, [&](const Point& p) { return p.lon <= east; });
    for (; point != end; ++point) {
      if (point->lon - west <= east - west && search.meets(*point)) rows.push_back(point->row);
    }
  };
  const std::uint32_t east = search.west + search.width;
  const bool wraps = east < search.west;
  for (std::uint32_t i = search.first_zone; i < search.end_zone; ++i) {
    take(zones[i], search.west, wraps ? UINT32_MAX : east);
    if (wraps) take(zones[i], 0, east);
  }
}

}  // namespace adql
