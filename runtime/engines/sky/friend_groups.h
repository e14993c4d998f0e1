#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

namespace adql {

/// The connected groups of rows that links join: a union-find forest over the rows' numbers.
class FriendGroups {
 public:
  void link(std::uint32_t a, std::uint32_t b) {
    const std::size_t known = parents_.size();
    if (std::max(a, b) >= known) {
      parents_.resize(std::max(a, b) + std::size_t{1});
      std::iota(parents_.data() + known, parents_.data() + parents_.size(), known);
    }
    a = root(a);
    b = root(b);
    parents_[std::max(a, b)] = std::min(a, b);
  }

  /// Call it once, after the last link().
  void finish() {
    for (std::uint32_t& parent : parents_) parent = parents_[parent];  // That is done already.
  }

  /// The least row of the group.
  std::uint32_t label(std::uint32_t row) const {
    return row < parents_.size() ? parents_[row] : row;
  }

 private:
  std::uint32_t root(std::uint32_t row) {
    while (parents_[row] != row) row = parents_[row] = parents_[parents_[row]];
    return row;
  }

  std::vector<std::uint32_t> parents_;  ///< Never greater than the row itself.
};

}  // namespace adql
