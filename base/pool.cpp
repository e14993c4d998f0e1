#include "base/pool.h"

#include <utility>

namespace adql::pool {
namespace {

// AddressSanitizer could not see the misuse of a block that was kept.
#ifdef ADQL_SANITIZE
constexpr std::size_t most_kept = 0;
#else
constexpr std::size_t most_kept = std::size_t{1} << 20U;
#endif

/// Lets a thread keep blocks during its life, and gives them back when it ends.
struct Keeper {
  Keeper() { free_lists.room = most_kept / size_step; }
  Keeper(const Keeper&) = delete;
  Keeper& operator=(const Keeper&) = delete;
  ~Keeper() {
    free_lists.room = 0;
    for (FreeBlock*& first : free_lists.by_steps) {
      while (first != nullptr) ::operator delete(std::exchange(first, first->next));
    }
  }
};

}  // namespace

void* new_block(std::size_t steps) {
  thread_local const Keeper keeper;
  return ::operator new(steps* size_step);
}

}  // namespace adql::pool
