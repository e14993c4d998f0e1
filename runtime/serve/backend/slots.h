#pragma once

#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>

namespace adql::serve {

/// Limits how many queries run at once. Any thread may use it.
class Slots {
 public:
  /// A place among the running queries, for as long as it lives.
  using Slot = std::shared_ptr<void>;

  explicit Slots(std::int64_t count) : count_(count) {}

  /// For a client that is waiting for its answer. Throws Refusal if none comes free in a second.
  Slot take();
  /// For a queued job, or null. It leaves a quarter free, so that a long queue shuts nobody out.
  Slot take_spare();
  std::int64_t taken() const;

 private:
  Slot hand_out();

  const std::int64_t count_;
  mutable std::mutex mutex_;
  std::condition_variable freed_;
  std::int64_t taken_ = 0;
};

}  // namespace adql::serve
