#include "runtime/engines/watchdog.h"

#include <utility>

namespace adql {

Watchdog::Watchdog(const Cancellation& cancellation, std::function<void()> interrupt,
                   std::function<void()> sever)
    : interrupt_(std::move(interrupt)),
      sever_(std::move(sever)),
      thread_([this, &cancellation] { watch(cancellation); }) {}

Watchdog::~Watchdog() {
  {
    const std::lock_guard lock(mutex_);
    ending_ = true;
  }
  ended_.notify_one();
  thread_.join();
}

bool Watchdog::sleep(std::chrono::milliseconds time) {
  std::unique_lock lock(mutex_);
  return !ended_.wait_for(lock, time, [this] { return ending_; });
}

void Watchdog::watch(const Cancellation& cancellation) {
  using namespace std::chrono_literals;
  do {
    if (!sleep(50ms)) return;
  } while (!cancellation.requested());

  // An interruption that comes before the statement has begun is lost, so one is not enough.
  const Cancellation patience(nullptr, 2s);
  while (!patience.requested()) {
    interrupt_();
    if (!sleep(250ms)) return;
  }
  sever_();
}

}  // namespace adql
