#include "runtime/io/parallel.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>
#include <vector>

namespace adql {

void for_each_in_parallel(std::size_t count, std::size_t width,
                          const std::function<void(std::size_t)>& work,
                          const std::function<void()>& on_failure) {
  std::atomic<std::size_t> next = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
  const auto take_turns = [&] {
    try {
      for (std::size_t i = next++; i < count && !failed; i = next++) work(i);
    } catch (...) {
      if (failed.exchange(true)) return;
      failure = std::current_exception();
      if (on_failure) on_failure();
    }
  };
  {
    std::vector<std::jthread> helpers;
    while (helpers.size() + 1 < std::min(width, count)) helpers.emplace_back(take_turns);
    take_turns();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace adql
