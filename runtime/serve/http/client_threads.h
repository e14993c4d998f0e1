#pragma once

#include <httplib.h>

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <queue>
#include <thread>

namespace adql::serve {

/// Gives each connection a thread of its own, so that slow clients hold up no others. A thread then
/// waits a little for another, since a new one costs a good part of a small query's time.
class ClientThreads final : public httplib::TaskQueue {
 public:
  /// Further clients wait to be accepted.
  static constexpr int most = 1000;

  void enqueue(std::function<void()> converse) override {
    std::unique_lock lock(mutex_);
    const auto has_idle = [this] { return idle_ > clients_.size(); };
    freed_.wait(lock, [&] { return has_idle() || count_ < most; });
    if (!has_idle()) {
      std::thread([this] { work(); }).detach();
      ++count_;
    }
    clients_.push(std::move(converse));
    arrived_.notify_one();
  }

  void shutdown() override {
    std::unique_lock lock(mutex_);
    is_ending_ = true;
    arrived_.notify_all();
    freed_.wait(lock, [this] { return count_ == 0; });
  }

 private:
  void work() {
    while (const std::function<void()> converse = next_client()) converse();
  }

  /// If none comes, the thread is counted out, and must not touch this object again.
  std::function<void()> next_client() {
    std::unique_lock lock(mutex_);
    ++idle_;
    freed_.notify_all();
    arrived_.wait_for(lock, std::chrono::seconds(1),
                      [this] { return is_ending_ || !clients_.empty(); });
    --idle_;
    if (clients_.empty()) {
      --count_;
      freed_.notify_all();
      return {};
    }
    std::function<void()> converse = std::move(clients_.front());
    clients_.pop();
    return converse;
  }

  std::mutex mutex_;
  std::condition_variable arrived_, freed_;
  std::queue<std::function<void()>> clients_;
  int count_ = 0;
  std::size_t idle_ = 0;
  bool is_ending_ = false;
};

}  // namespace adql::serve
