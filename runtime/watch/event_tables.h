#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "runtime/executor/writable_database.h"
#include "runtime/watch/state.h"

namespace adql::watch {

/// Tables of one database that take each event once, however often it is sent. Its calls throw
/// Error.
class EventTables {
 public:
  /// `source` tells these events' numbers from those of another state.
  EventTables(const Executor& executor, const std::string& url, std::int64_t source,
              const Cancellation& cancellation);

  /// Throws if the table has a later event of this source than `issued`. Only another copy of the
  /// state can have sent it, and ours with the same number would be passed over.
  void require_none_after(const std::string& table, std::int64_t issued);

  /// All or none. The table is made if need be.
  void insert(const std::string& table, const GroupShape& shape,
              const std::vector<const Event*>& events);

 private:
  std::int64_t source_;
  WritableDatabase database_;
  std::map<std::string, std::vector<Column>> existing_;  ///< In a server.
};

}  // namespace adql::watch
