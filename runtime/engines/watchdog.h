#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "adql/base/diagnostic.h"
#include "adql/runtime/io/io.h"

namespace adql {

/// Engines report an interrupted statement as an ordinary failure, so cancellation is checked
/// first.
template <typename Work>
auto blaming_cancellation(const Cancellation& cancellation, const Work& work) {
  try {
    return work();
  } catch (const Error&) {
    cancellation.check();
    throw;
  }
}

/// While it lives, a thread waits to break into a blocking call once that is cancelled: first by
/// `interrupt`, which is repeated, and if the engine does not answer that, by `sever`.
class Watchdog {
 public:
  Watchdog(
      const Cancellation& cancellation, std::function<void()> interrupt,
      std::function<void()> sever = [] {});
  ~Watchdog();

 private:
  void watch(const Cancellation& cancellation);
  /// Returns false if it is time to end.
  bool sleep(std::chrono::milliseconds time);

  std::function<void()> interrupt_;
  std::function<void()> sever_;
  std::mutex mutex_;
  std::condition_variable ended_;
  bool ending_ = false;
  std::thread thread_;
};

}  // namespace adql
