#pragma once

#include <array>
#include <string>
#include <vector>

#include "adql/runtime/rows/rows.h"
#include "runtime/match/distinct_rows.h"
#include "runtime/match/query.h"
#include "runtime/rows/reservoir.h"

namespace adql::two_tables {

/// Where a row's partner lies from it, in arcseconds.
struct Offset {
  double east = 0;
  double north = 0;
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
  const std::vector<Offset>& offsets() const { return offsets_.items(); }

 private:
  struct Side {
    Table table;
    bool repeats;  ///< A row may be in several pairs, so the different ones must be counted.
    DistinctRows matched;
  };

  std::string matched_rows(const Side& side) const;

  MatchQuery query_;
  std::array<Side, 2> sides_;
  std::size_t pairs_ = 0;
  std::size_t lone_rows_ = 0;
  Reservoir<Offset> offsets_{20'000};
};

}  // namespace adql::two_tables
