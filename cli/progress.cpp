#include "cli/progress.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "cli/output.h"

namespace adql::cli {
namespace {

/// Tells a step's time left from its rate so far. A step of several statements starts again from 0
/// with each, so the rate is that since its share last fell.
class Forecast {
 public:
  double seconds_left(double share, double seconds) {
    if (share < last_share_) {
      first_share_ = share;
      first_seconds_ = seconds;
    }
    last_share_ = share;
    return share > first_share_ ? (1 - share) * (seconds - first_seconds_) / (share - first_share_)
                                : -1;
  }

 private:
  double first_share_ = 0;
  double first_seconds_ = 0;
  double last_share_ = 0;
};

/// The unfinished step with the most time left, or else the latest.
std::string progress_line(const Report& report, std::map<std::size_t, Forecast>& forecasts) {
  const std::vector<Report::Step> steps = report.steps();
  std::string line;
  double longest = -1;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const Report::Step& step = steps[i];
    const double share = std::min(step.share_done.value_or(0), 1.0);
    const double left = forecasts[i].seconds_left(share, step.seconds);
    if (step.finished || left < longest) continue;
    longest = left;
    line =
        fmt::format("{:.30}: {}", step.name,
                    left >= 0 ? progress_bar(share, left)
                              : fmt::format("{} {}, {:.0f} s", step.rows, step.unit, step.seconds));
  }
  return line;
}

void keep_progress_line(const Report& report, const std::future<void>& stopping) {
  std::map<std::size_t, Forecast> forecasts;
  while (stopping.wait_for(std::chrono::milliseconds(500)) == std::future_status::timeout)
    show_status(progress_line(report, forecasts));
  show_status("");
}

}  // namespace

std::string progress_bar(double share_done, double seconds_left) {
  constexpr int width = 20;
  const std::string done(static_cast<std::size_t>(share_done * width), '#');
  return fmt::format("[{:{}}] {:.0f}%, {}", done, width, 100 * share_done, time_left(seconds_left));
}

std::string time_left(double seconds) {
  return seconds < 100    ? fmt::format("about {:.0f} s left", std::max(seconds, 0.0))
         : seconds < 6000 ? fmt::format("about {:.0f} min left", seconds / 60)
                          : fmt::format("about {:.1f} h left", seconds / 3600);
}

Progress::Progress(const Report& report) {
  if (is_terminal())
    thread_ = std::thread(keep_progress_line, std::cref(report), stopping_.get_future());
}

void Progress::stop() {
  if (!thread_.joinable()) return;
  stopping_.set_value();
  thread_.join();
}

}  // namespace adql::cli
