#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <vector>

// Memory for the sky kernels. They read it all over, so it is in huge pages where the system has
// them: with small ones, nearly every read would also miss the TLB.

namespace adql {

/// What all the kernels of one engine may take together.
class MemoryBudget {
 public:
  explicit MemoryBudget(std::uint64_t bytes) : left_(static_cast<std::int64_t>(bytes)) {}

  /// Throws the Error "out-of-memory" if there is not so much left.
  void take(std::size_t bytes);
  void give_back(std::size_t bytes) { left_ += static_cast<std::int64_t>(bytes); }

 private:
  std::atomic<std::int64_t> left_;
};

/// Memory that starts as zeros. The budget must outlive it.
class Pages {
 public:
  Pages(std::size_t bytes, MemoryBudget& budget);
  Pages(Pages&& other) noexcept;
  Pages& operator=(Pages&&) = delete;
  ~Pages();

  template <typename Element>
  Element* as() const {
    return static_cast<Element*>(start_);
  }

 private:
  MemoryBudget& budget_;
  std::size_t bytes_;
  void* start_ = nullptr;
};

/// Hands out pieces that last as long as it does. Safe from many threads.
class Arena {
 public:
  explicit Arena(MemoryBudget& budget) : budget_(budget) {}

  /// Zeros, aligned for any number.
  char* allocate(std::size_t bytes);
  void clear();

 private:
  MemoryBudget& budget_;
  std::mutex mutex_;
  std::vector<Pages> slabs_;
  std::size_t slab_bytes_ = 0;
  std::size_t used_ = 0;  ///< Of the last slab.
};

}  // namespace adql
