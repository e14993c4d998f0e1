#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "runtime/engines/sky/pages.h"

namespace adql {

/// A circle on the sky, in degrees. One whose centre is not a position holds nothing.
struct SkyCircle {
  double lon;
  double lat;
  double radius;
};

/// Finds the rows whose circles meet a given one. It takes 18 bytes a row, and 16 more until it is
/// sorted.
///
/// Rows are sorted by zone of latitude and then by longitude. Zones have about equal numbers of
/// rows, so a crowded field gets thin ones. Rows of like radius are kept together, so a huge one
/// slows no other.
class PointIndex {
 public:
  explicit PointIndex(MemoryBudget& budget) : budget_(budget), arena_(budget) {}

  /// The rows are numbered from `first_row`. Safe from many threads.
  void add(std::span<const SkyCircle> circles, std::uint32_t first_row);
  /// Call it once, after the last add().
  void sort(std::size_t threads);
  /// For each circle in turn, appends to `rows` those that meet it, once each, and then to `ends`
  /// the size of `rows`. A few that only come near may be among them. Safe from many threads.
  void find(std::span<const SkyCircle> circles, std::vector<std::uint32_t>& rows,
            std::vector<std::size_t>& ends) const;

 private:
  /// Angles are in units of 2^-32 turn, so that longitudes wrap by themselves.
  struct Point {
    std::uint32_t lon;
    std::int32_t lat;
    std::uint32_t row;
    float radius;
  };

  /// Its range of longitudes is cut into equal buckets, of a few points each.
  struct Zone {
    std::uint32_t west = 0;
    std::uint32_t first_bucket = 0;
    std::uint32_t buckets = 0;
    float buckets_per_unit = 0;

    std::uint32_t bucket_of(std::uint32_t lon) const;
  };

  struct Search;

  /// The points whose radii are within a factor of eight.
  struct Group {
    std::vector<std::span<const Point>> unsorted;
    std::size_t size = 0;
    std::int32_t south = INT32_MAX;
    std::int32_t north = INT32_MIN;
    double radius = 0;  ///< The largest.

    /// The range of latitudes is cut into equal strips, and a zone is a run of them.
    int strip_bits = 0;
    std::vector<std::uint16_t> zone_of_strip;
    std::vector<Zone> zones;
    std::optional<Pages> points;
    std::optional<Pages> bucket_starts;

    std::size_t strip_of(std::int64_t lat) const;
    std::vector<std::uint32_t> sort_into_zones(MemoryBudget& budget, std::size_t threads);
    void sort_zones(const std::vector<std::uint32_t>& starts, MemoryBudget& budget,
                    std::size_t threads);
    void sort_zone(Zone& zone, std::uint32_t begin, std::uint32_t end,
                   std::vector<Point>& scratch) const;
    Search plan(const SkyCircle& circle) const;
    void find(const Search& search, std::vector<std::uint32_t>& rows) const;
  };

  MemoryBudget& budget_;
  Arena arena_;  ///< For the points until they are sorted.
  std::mutex mutex_;
  std::array<Group, 8> groups_;
};

}  // namespace adql
