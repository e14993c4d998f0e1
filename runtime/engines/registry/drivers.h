#pragma once

#include <memory>
#include <string>

#include "adql/runtime/engines/engine.h"
#include "plan/endpoint.h"
#include "runtime/engines/tap/tap.h"

namespace adql {

struct ConnectOptions {
  const Cancellation& cancellation;
  /// Follows no redirect away from the endpoint, as a service that fetches for strangers must not.
  bool confined = false;
  Resources resources;  ///< For an engine that runs in this process.
  TapOptions tap;
};

/// Opens a session through the endpoint's driver. Throws Error.
std::unique_ptr<Engine> connect_to(const Endpoint& endpoint, const ConnectOptions& options);

/// Throws Error unless some driver can run queries there.
void require_driver(const Endpoint& endpoint);

}  // namespace adql
