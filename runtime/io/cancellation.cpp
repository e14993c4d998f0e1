#include <fmt/core.h>

#include "adql/base/diagnostic.h"
#include "adql/runtime/io/io.h"

namespace adql {

bool Cancellation::expired() const {
  return timeout_.count() > 0 && std::chrono::steady_clock::now() - start_ >= timeout_;
}

bool Cancellation::requested() const {
  return cancelled_ || expired() || (parent_ && parent_->requested());
}

void Cancellation::check() const {
  if (parent_) parent_->check();
  if (cancelled_) throw Error("cancelled"_code, "the query was cancelled");
  if (expired()) {
    throw EngineError("timeout"_code, fmt::format("not finished after {} s", timeout_.count()));
  }
}

}  // namespace adql
