#pragma once

#include "adql/runtime/io/io.h"

namespace adql::cli {

/// While it lives, Ctrl-C, SIGTERM and SIGHUP cancel the work instead of ending the process, so
/// that remote queries are stopped and temporary tables dropped. A second signal ends it at once.
class Interruption {
 public:
  Interruption();
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption();

  const Cancellation& cancellation() const;
};

/// For a command that is meant to be stopped by a signal, and so has succeeded.
void forget_interruption();

/// Ends the process by the signal that was caught, if any, so that a shell's loop stops too.
void exit_if_interrupted();

}  // namespace adql::cli
