#include "runtime/executor/connection_pool.h"

#include "plan/endpoint.h"

namespace adql {
namespace {

/// A server may have restarted, or dropped an idle session.
bool is_usable(Connection& connection, const std::string& url, const Cancellation& cancellation) {
  if (Endpoint(url).kind != Endpoint::Kind::DatabaseServer ||
      std::chrono::steady_clock::now() - connection.last_good < std::chrono::seconds(1)) {
    return true;
  }
  try {
    connection.engine->execute("SELECT 1", cancellation);
    return true;
  } catch (const EngineError&) {
    return false;
  }
}

}  // namespace

std::shared_ptr<Connection> ConnectionPool::borrow(const std::string& archive,
                                                   const std::string& url, const Open& open,
                                                   const Cancellation& cancellation) {
  const Key key{archive, url};
  std::unique_lock lock(mutex_);
  auto idle = idle_.extract(key);
  lock.unlock();
  const bool reuses = idle && is_usable(idle.mapped(), url, cancellation);
  const auto lent =
      std::make_shared<Connection>(reuses ? std::move(idle.mapped()) : Connection{open()});
  lent->last_good = {};
  return {lent.get(), [this, key, lent](Connection* /*same*/) {
            const std::lock_guard returning(mutex_);
            idle_.emplace(key, std::move(*lent));
          }};
}

}  // namespace adql
