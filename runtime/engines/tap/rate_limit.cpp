#include "runtime/engines/tap/rate_limit.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <mutex>
#include <thread>

namespace adql::tap {

void wait_for(std::chrono::milliseconds time, const Cancellation& cancellation) {
  constexpr std::chrono::milliseconds tick(20);
  for (; time.count() > 0; time -= tick) {
    cancellation.check();
    std::this_thread::sleep_for(std::min(time, tick));
  }
}

void wait_for_turn(const std::string& service, double rate, const Cancellation& cancellation) {
  using Clock = std::chrono::steady_clock;
  using std::chrono::milliseconds;
  static std::mutex mutex;
  static std::map<std::string, std::deque<Clock::time_point>> turns_by_service;

  // A second's worth may go at once, so that a few queries never wait.
  const double burst = std::max(std::floor(rate), 1.0);
  const milliseconds window(std::llround(1000 * burst / rate));
  const Clock::time_point now = Clock::now();
  Clock::time_point turn = now;
  {
    const std::lock_guard lock(mutex);
    std::deque<Clock::time_point>& turns = turns_by_service[service];
    while (!turns.empty() && turns.front() + window <= now) turns.pop_front();
    if (static_cast<double>(turns.size()) >= burst)
      turn = turns[turns.size() - static_cast<std::size_t>(burst)] + window;
    turns.push_back(turn);
  }
  wait_for(std::chrono::ceil<milliseconds>(turn - now), cancellation);
}

}  // namespace adql::tap
