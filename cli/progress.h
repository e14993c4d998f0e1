#pragma once

#include <future>
#include <thread>

#include "adql/runtime/rows/rows.h"

namespace adql::cli {

/// While it lives, keeps a line on the terminal that tells which steps are under way. It shows
/// nothing if standard error is not a terminal, or for a run of under half a second.
class Progress {
 public:
  explicit Progress(const Report& report);
  ~Progress() { stop(); }

  /// Removes the line for good.
  void stop();

 private:
  std::promise<void> stopping_;
  std::thread thread_;
};

}  // namespace adql::cli
