#pragma once

#include <httplib.h>

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace adql::serve {

/// Gives each connection a thread of its own, so that slow clients hold up no others.
class ClientThreads final : public httplib::TaskQueue {
 public:
  /// Further clients wait to be accepted.
  static constexpr int most = 1000;

  void enqueue(std::function<void()> converse) override {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return count_ < most; });
    std::thread([this, converse = std::move(converse)] {
      converse();
      const std::lock_guard ending(mutex_);
      --count_;
      changed_.notify_all();
    }).detach();
    ++count_;
  }

  void shutdown() override {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return count_ == 0; });
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  int count_ = 0;
};

}  // namespace adql::serve
