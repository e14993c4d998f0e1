#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "runtime/serve/backend/exchange.h"
#include "runtime/serve/backend/settings.h"

namespace adql::serve {

/// Appends a line of JSON for each query to the file that the settings name, if any. Any thread
/// may use it.
class QueryLog {
 public:
  struct Entry {
    std::string client;
    std::string interface;  ///< "sync", "async", "cone", "plan" or "page".
    std::string query;
    std::optional<std::int64_t> rows;
    std::string error;  ///< A diagnostic's code.
  };

  /// Throws Error if the file cannot be opened.
  explicit QueryLog(const Settings& settings);

  /// Runs `work`, which fills in the entry, and logs it with its time and any Error that it throws.
  Response record(Entry entry, const std::function<Response(Entry&)>& work);

 private:
  void write(const Entry& entry, double seconds);

  const Settings& settings_;
  std::mutex mutex_;
  std::optional<DiskFile> file_;
  bool is_failing_ = false;
};

}  // namespace adql::serve
