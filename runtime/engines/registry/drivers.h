#pragma once

#include <memory>
#include <string>

#include "adql/runtime/engines/engine.h"
#include "plan/endpoint.h"

namespace adql {

struct ConnectOptions {
  const Cancellation& cancellation;
  /// Follows no redirect away from the endpoint, as a service that fetches for strangers must not.
  bool confined = false;
};

/// Opens a session through the endpoint's driver. Throws Error.
std::unique_ptr<Engine> connect_to(const Endpoint& endpoint, const ConnectOptions& options);

/// Throws Error unless some driver can run queries there.
void require_driver(const Endpoint& endpoint);

/// An empty database in this process. It spills to a temporary file when it grows.
std::unique_ptr<Engine> embedded_engine();

}  // namespace adql
