#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <future>
#include <utility>

namespace adql {

/// Calls `work` with each number below `count`, on at most `width` threads, the caller's among
/// them. The first failure calls `on_failure`, stops further calls, and is thrown once all have
/// returned.
void for_each_in_parallel(std::size_t count, std::size_t width,
                          const std::function<void(std::size_t)>& work,
                          const std::function<void()>& on_failure = {});

/// Tasks that run at the same time, and whose results are taken in the order in which they began.
/// Destroying it waits for them.
template <typename Result>
class OrderedTasks {
 public:
  /// With one thread, a task runs only when its result is taken.
  explicit OrderedTasks(std::size_t threads) : threads_(threads) {}

  bool is_empty() const { return running_.empty(); }
  /// One task more than there are threads keeps them busy while a result is used.
  bool is_full() const { return running_.size() > threads_; }

  template <typename Task>
  void start(Task task) {
    running_.push_back(
        std::async(threads_ > 1 ? std::launch::async : std::launch::deferred, std::move(task)));
  }

  /// Waits for the oldest, and throws what it threw.
  Result take() {
    std::future<Result> oldest = std::move(running_.front());
    running_.pop_front();
    return oldest.get();
  }

 private:
  std::size_t threads_;
  std::deque<std::future<Result>> running_;
};

}  // namespace adql
