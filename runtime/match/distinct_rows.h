#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/rows/batches.h"

namespace adql::two_tables {

/// Counts the different rows that it is shown, by their hashes.
class DistinctRows {
 public:
  /// It stops there, so that its memory is bounded.
  static constexpr std::size_t most = 10'000'000;

  void add(std::span<const Array> columns, RowNumbers rows);
  std::size_t count() const { return count_; }

 private:
  void insert(std::uint64_t hash);

  std::vector<std::uint64_t> slots_ = std::vector<std::uint64_t>(1024);  ///< 0 is an empty one.
  std::size_t count_ = 0;
};

}  // namespace adql::two_tables
