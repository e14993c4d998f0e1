#include "runtime/serve/backend/slots.h"

#include <fmt/core.h>

#include "runtime/serve/backend/exchange.h"

namespace adql::serve {

Slots::Slot Slots::take() {
  std::unique_lock lock(mutex_);
  if (freed_.wait_for(lock, std::chrono::seconds(1), [this] { return taken_ < count_; }))
    return hand_out();
  throw Refusal(
      503, "over-limit"_code,
      fmt::format("the service is busy with its limit of {} jobs; try again soon", count_));
}

Slots::Slot Slots::take_spare() {
  const std::lock_guard lock(mutex_);
  return taken_ < count_ - count_ / 4 ? hand_out() : nullptr;
}

std::int64_t Slots::taken() const {
  const std::lock_guard lock(mutex_);
  return taken_;
}

Slots::Slot Slots::hand_out() {
  ++taken_;
  return {this, [this](void* /*same*/) {
            const std::lock_guard lock(mutex_);
            --taken_;
            freed_.notify_one();
          }};
}

}  // namespace adql::serve
