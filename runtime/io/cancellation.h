#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>

namespace adql {

/// A cancellation token. It fires on request, at a deadline, or when its parent does.
class Cancellation {
 public:
  using Seconds = std::chrono::duration<double>;

  /// `parent` must outlive this. A `timeout` counts from now; zero is none.
  explicit Cancellation(const Cancellation* parent = nullptr, Seconds timeout = {})
      : parent_(parent), timeout_(timeout) {}

  /// Safe from any thread, and from a signal handler.
  void cancel() noexcept { cancelled_ = true; }

  bool requested() const;
  /// If requested, throws: an Error "cancelled", or an EngineError "timeout".
  void check() const;

 private:
  bool expired() const;

  const Cancellation* parent_;
  Seconds timeout_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::atomic<bool> cancelled_ = false;
};

/// Polls a Cancellation once in 256 ticks, since reading the clock costs more than handling a row.
class Pacer {
 public:
  explicit Pacer(const Cancellation& cancellation) : cancellation_(cancellation) {}
  void tick() {
    if (++ticks_ % 256 == 0) cancellation_.check();
  }

 private:
  const Cancellation& cancellation_;
  std::size_t ticks_ = 0;
};

}  // namespace adql
