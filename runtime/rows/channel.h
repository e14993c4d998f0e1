#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <utility>

#include "runtime/rows/batches.h"

namespace adql {

/// A bounded queue of batches from one thread to another. Either side may close it.
class Channel {
 public:
  explicit Channel(std::size_t most_bytes) : most_bytes_(most_bytes) {}

  /// Waits for room. Returns false, and drops the batch, if the channel is closed.
  bool push(Batch batch) {
    const std::size_t bytes = size_in_bytes(batch);
    std::unique_lock lock(mutex_);
    if (bytes_ >= most_bytes_) changed_.wait(lock, [&] { return is_closed_ || has_drained(); });
    if (is_closed_) return false;
    bytes_ += bytes;
    batches_.emplace_back(std::move(batch), bytes);
    changed_.notify_all();
    return true;
  }

  /// Waits for a batch. After the last it returns false, or throws what close() was given.
  bool pop(Batch& batch) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return is_closed_ || !batches_.empty(); });
    if (batches_.empty() && failure_) std::rethrow_exception(failure_);
    if (batches_.empty()) return false;
    batch = std::move(batches_.front().first);
    bytes_ -= batches_.front().second;
    batches_.pop_front();
    if (has_drained()) changed_.notify_all();
    return true;
  }

  /// Only the first call counts.
  void close(std::exception_ptr failure = nullptr) {
    const std::lock_guard lock(mutex_);
    if (!std::exchange(is_closed_, true)) failure_ = std::move(failure);
    changed_.notify_all();
  }

 private:
  /// A writer that woke as soon as one batch was taken would sleep again for each.
  bool has_drained() const { return bytes_ <= most_bytes_ / 2; }

  std::size_t most_bytes_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::pair<Batch, std::size_t>> batches_;  ///< Each with its size.
  std::size_t bytes_ = 0;
  bool is_closed_ = false;
  std::exception_ptr failure_;
};

}  // namespace adql
