#include "runtime/executor/log.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <ctime>

#include "base/text.h"
#include "plan/endpoint.h"
#include "plan/passwords.h"
#include "runtime/io/http/background_sender.h"

namespace adql {
namespace {

std::string utc_now() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&now, &parts));
  return text.data();
}

/// Gives the reason if it fails. A single appending write keeps parallel steps' lines whole.
std::string append_line(const std::string& url, const std::string& line) {
  const Endpoint log(url);
  if (log.kind == Endpoint::Kind::Web) {
    post_in_background(url, line);
    return {};
  }
  if (log.kind != Endpoint::Kind::File) return "it is neither a file nor an http(s) URL";
  const int file = log.address == "-" ? dup(STDERR_FILENO)
                                      : open(log.address.c_str(),
                                             O_WRONLY | O_APPEND | O_CREAT | O_NONBLOCK, 0666);
  const bool written = file >= 0 && write(file, line.data(), line.size()) >= 0;
  std::string failure = written ? "" : std::strerror(errno);
  if (file >= 0) close(file);
  return failure;
}

}  // namespace

void log_event(const ExecPlan& plan, LogDestination::Level level, const std::string& message,
               Report& report) {
  constexpr std::array level_names{"error", "warning", "info", "debug"};
  for (const LogDestination& log : plan.logs) {
    if (level > log.level) continue;
    const std::string line = fmt::format("{} {} {} at {}: {}", utc_now(),
                                         level_names.at(static_cast<std::size_t>(level)), plan.name,
                                         node_label(plan.node), message);
    const std::string failure = append_line(log.url, replace_all(line, "\n", " ") + "\n");
    if (failure.empty()) continue;
    report.warn("cannot-log"_code,
                fmt::format("cannot log to {}: {}", without_password(log.url), failure));
  }
}

}  // namespace adql
