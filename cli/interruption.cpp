#include "cli/interruption.h"

#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>

namespace adql::cli {
namespace {

constexpr std::array stop_signals{SIGINT, SIGTERM, SIGHUP};
Cancellation signalled;
std::atomic<int> caught_signal = 0;

void on_stop_signal(int number) {
  caught_signal = number;
  signalled.cancel();
  alarm(20);  // In case the work is stuck where it cannot be cancelled, as on a full pipe.
}

void handle_stop_signals(void (*handler)(int)) {
  for (const int number : stop_signals) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    if (action.sa_handler == SIG_IGN)
      continue;  // A signal that is ignored, as under nohup, stays ignored.
    action.sa_handler = handler;
    action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
    sigaction(number, &action, nullptr);
  }
}

}  // namespace

Interruption::Interruption() {
  handle_stop_signals(on_stop_signal);
}

Interruption::~Interruption() {
  handle_stop_signals(SIG_DFL);
}

const Cancellation& Interruption::cancellation() const {
  return signalled;
}

void forget_interruption() {
  caught_signal = 0;
}

void exit_if_interrupted() {
  if (caught_signal != 0) std::raise(caught_signal);
}

}  // namespace adql::cli
