#pragma once

#include <cstddef>

#include "adql/runtime/io/io.h"

namespace adql {

/// Polls a Cancellation once in 256 ticks, since reading the clock costs more than handling a row.
class Pacer {
 public:
  explicit Pacer(const Cancellation& cancellation) : cancellation_(cancellation) {}
  void tick() {
    if (++ticks_ % 256 == 0) cancellation_.check();
  }

 private:
  const Cancellation& cancellation_;
  std::size_t ticks_ = 0;
};

}  // namespace adql
