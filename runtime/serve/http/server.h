#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "runtime/serve/backend/exchange.h"

namespace adql::serve {

class Responder {
 public:
  virtual ~Responder() = default;
  /// Called before the body is read. It throws to refuse.
  virtual void admit(const Request& request) = 0;
  virtual Response answer(const Request& request) = 0;
  /// Turns an exception from either of those into a response.
  virtual Response answer_error(const Request& request, const Error& error) = 0;
};

struct HttpSettings {
  std::string host;
  int port = 0;
  std::size_t most_body_bytes = 0;
};

/// Serves until `stop` asks. `on_ready` is given the port. Throws Error if it cannot listen.
void serve_http(const HttpSettings& settings, Responder& responder, const Cancellation& stop,
                const std::function<void(int port)>& on_ready);

}  // namespace adql::serve
