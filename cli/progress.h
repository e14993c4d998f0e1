#pragma once

#include <future>
#include <string>
#include <thread>

#include "adql/runtime/rows/rows.h"

namespace adql::cli {

/// Such as "[#####               ] 25%, about 3 min left".
std::string progress_bar(double share_done, double seconds_left);
/// Such as "about 3 min left".
std::string time_left(double seconds);

/// While it lives, keeps a line on the terminal that tells how far the work has got. It shows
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
