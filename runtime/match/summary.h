#pragma once

#include <array>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "adql/runtime/rows/rows.h"
#include "runtime/match/query.h"

namespace adql::two_tables {

/// Where a row's partner lies from it, in arcseconds.
struct Offset {
  double east = 0;
  double north = 0;
};

/// Counts the different rows that it is shown, by their hashes.
class DistinctRows {
 public:
  /// It stops there, so that its memory is bounded.
  static constexpr std::size_t most = 10'000'000;

  void add(const std::vector<std::uint64_t>& hashes);
  std::size_t count() const { return count_; }

 private:
  void insert(std::uint64_t hash);

  std::vector<std::uint64_t> slots_ = std::vector<std::uint64_t>(1024);  ///< 0 is an empty one.
  std::size_t count_ = 0;
};

/// What the result of a MatchQuery holds.
class MatchSummary {
 public:
  MatchSummary(MatchQuery query, const Table& first, const Table& second);

  void add(const Batch& batch);

  /// Such as "51 pairs: 50 of 420 rows of optical, and 51 of 117 rows of xray".
  std::string line() const;
  std::size_t pairs() const { return pairs_; }
  /// Those of all the pairs, or of a random sample. None unless the query has position angles.
  const std::vector<Offset>& offsets() const { return offsets_; }

 private:
  struct Side {
    Table table;
    DistinctRows matched;
  };

  void sample(double separation, double position_angle);

  MatchQuery query_;
  std::array<Side, 2> sides_;
  std::size_t pairs_ = 0;
  std::size_t lone_rows_ = 0;
  std::vector<Offset> offsets_;
  std::mt19937_64 random_;
};

}  // namespace adql::two_tables
