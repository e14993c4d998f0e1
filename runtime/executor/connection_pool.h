#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <utility>

#include "adql/runtime/engines/engine.h"

namespace adql {

/// How many nodes one step talks to at a time.
constexpr std::size_t most_parallel_nodes = 8;

/// A session with an engine, and what we know of its state.
struct Connection {
  std::unique_ptr<Engine> engine;
  std::set<std::string> kept_files;  ///< Tables that stay loaded, by their names in the engine.
  /// When it last did all that was asked of it. Unless that was just now, it is tested before
  /// reuse.
  std::chrono::steady_clock::time_point last_good;

  void mark_good() { last_good = std::chrono::steady_clock::now(); }
};

/// Keeps sessions between queries, since a small query takes less time than connecting does. Safe
/// from many threads.
class ConnectionPool {
 public:
  using Open = std::function<std::unique_ptr<Engine>()>;

  /// An idle session that `archive` has at `url`, or else a new one. It comes back when its last
  /// pointer goes, which must be before the pool does. Throws Error.
  std::shared_ptr<Connection> borrow(const std::string& archive, const std::string& url,
                                     const Open& open, const Cancellation& cancellation);

 private:
  /// Two archives never share a session, where one's files could hide the other's tables.
  using Key = std::pair<std::string, std::string>;

  std::mutex mutex_;
  std::multimap<Key, Connection> idle_;
};

}  // namespace adql
