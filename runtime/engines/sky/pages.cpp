#include "runtime/engines/sky/pages.h"

#include <sys/mman.h>

#include <algorithm>
#include <new>
#include <utility>

#include "adql/base/diagnostic.h"

namespace adql {

void MemoryBudget::take(std::size_t bytes) {
  if ((left_ -= static_cast<std::int64_t>(bytes)) >= 0) return;
  give_back(bytes);
  throw Error("out-of-memory"_code, "the table is too large to be searched in memory",
              "give more with --memory; or use --spatial portable, which spills to disk");
}

Pages::Pages(std::size_t bytes, MemoryBudget& budget) : budget_(budget), bytes_(bytes + 1) {
  budget.take(bytes_);
  start_ = mmap(nullptr, bytes_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start_ == MAP_FAILED) {
    budget.give_back(bytes_);
    throw std::bad_alloc();
  }
  madvise(start_, bytes_, MADV_HUGEPAGE);
}

Pages::Pages(Pages&& other) noexcept
    : budget_(other.budget_), bytes_(other.bytes_), start_(std::exchange(other.start_, nullptr)) {}

Pages::~Pages() {
  if (start_ == nullptr) return;
  munmap(start_, bytes_);
  budget_.give_back(bytes_);
}

char* Arena::allocate(std::size_t bytes) {
  bytes = (bytes + 15) / 16 * 16;
  const std::lock_guard lock(mutex_);
  if (slabs_.empty() || used_ + bytes > slab_bytes_) {
    constexpr std::size_t least_slab = std::size_t{1} << 18U;
    constexpr std::size_t most_slab = std::size_t{1} << 25U;
    const std::size_t size = std::max(bytes, std::clamp(2 * slab_bytes_, least_slab, most_slab));
    slabs_.emplace_back(size, budget_);
    slab_bytes_ = size;
    used_ = 0;
  }
  return slabs_.back().as<char>() + std::exchange(used_, used_ + bytes);
}

void Arena::clear() {
  slabs_.clear();
  slab_bytes_ = 0;
}

}  // namespace adql
