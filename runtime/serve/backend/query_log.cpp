#include "runtime/serve/backend/query_log.h"

#include <fcntl.h>

#include <utility>

#include "base/json.h"

namespace adql::serve {

QueryLog::QueryLog(const Settings& settings) : settings_(settings) {
  const std::string& path = settings.query_log;
  if (path.empty()) return;
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  if (descriptor < 0) fail_to_write(path);
  file_.emplace(descriptor, path);
}

Response QueryLog::record(Entry entry, const std::function<Response(Entry&)>& work) {
  const auto start = std::chrono::steady_clock::now();
  const auto finish = [&] {
    write(entry, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  };
  try {
    Response response = work(entry);
    finish();
    return response;
  } catch (const Error& error) {
    entry.error = error.diagnostic().code;
    finish();
    throw;
  }
}

void QueryLog::write(const Entry& entry, double seconds) {
  if (!file_) return;
  Json line = {{"version", 1},           {"time", iso_time(std::chrono::system_clock::now())},
               {"client", entry.client}, {"interface", entry.interface},
               {"query", entry.query},   {"seconds", std::round(seconds * 1e4) / 1e4}};
  if (entry.rows) line["rows"] = *entry.rows;
  if (!entry.error.empty()) line["error"] = entry.error;
  const std::lock_guard lock(mutex_);
  try {
    file_->append(spell_json(line));
    is_failing_ = false;
  } catch (const Error& error) {
    // A full disk is the publisher's to mend, and no reason to refuse the client.
    if (!std::exchange(is_failing_, true) && settings_.warn) settings_.warn(error.diagnostic());
  }
}

}  // namespace adql::serve
