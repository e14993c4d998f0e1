#include "cli/progress.h"

#include <fmt/core.h>

#include "base/text.h"
#include "cli/output.h"

namespace adql::cli {
namespace {

std::string progress_line(const Report& report) {
  std::vector<std::string> parts;
  for (const Report::Step& step : report.steps()) {
    if (step.finished) continue;
    const std::string of_total = step.total > 0 ? fmt::format(" of {}", step.total) : "";
    // A step that knows its total says the most, so it comes before the line is cut.
    parts.insert(step.total > 0 ? parts.begin() : parts.end(),
                 fmt::format("{}: {}{} {}, {:.0f} s", step.name, step.rows, of_total, step.unit,
                             step.seconds));
  }
  return fmt::format("{:.78}", join(parts, "; "));
}

void keep_progress_line(const Report& report, const std::future<void>& stopping) {
  constexpr std::string_view clear_line = "\r\x1b[K";
  bool shown = false;
  while (stopping.wait_for(std::chrono::milliseconds(500)) == std::future_status::timeout) {
    print_to_terminal(std::string(clear_line) + progress_line(report));
    shown = true;
  }
  if (shown) print_to_terminal(clear_line);
}

}  // namespace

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
