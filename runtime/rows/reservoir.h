#pragma once

#include <cstddef>
#include <random>
#include <vector>

namespace adql {

/// Reservoir sampling: it keeps at most so many items, and each that it is shown is as likely to be
/// among them. The same items give the same sample.
template <typename Item>
class Reservoir {
 public:
  explicit Reservoir(std::size_t most) : most_(most) {}

  void add(const Item& item) {
    if (++seen_ <= most_) {
      items_.push_back(item);
    } else if (const std::size_t place = random_() % seen_; place < most_) {
      items_[place] = item;
    }
  }

  const std::vector<Item>& items() const { return items_; }
  std::size_t seen() const { return seen_; }

 private:
  std::size_t most_;
  std::size_t seen_ = 0;
  std::vector<Item> items_;
  std::mt19937_64 random_;
};

}  // namespace adql
