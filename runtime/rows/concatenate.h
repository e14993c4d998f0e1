#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>

#include "adql/runtime/io/io.h"
#include "adql/runtime/rows/rows.h"

namespace adql {

/// Opens the part of that number. Null stands for no rows.
using OpenPart = std::function<std::unique_ptr<RowReader>(std::size_t number, const Cancellation&)>;

/// The rows of `count` parts, one part after another. With a `width` above 1, so many parts are
/// read at once, each by a thread of its own and at most `ahead` bytes ahead of the caller.
/// Destroying the reader cancels them. `cancellation` must outlive it.
std::unique_ptr<RowReader> concatenate(Table table, std::size_t count, OpenPart open,
                                       const Cancellation& cancellation, std::size_t width = 1,
                                       std::size_t ahead = 0);

/// How many parts to read at once, so that the threads have work while the first part is used.
inline std::size_t parts_at_once(const Resources& resources) {
  const std::size_t threads = resources.thread_count();
  return threads > 1 ? threads + 1 : 1;
}

/// How far each of those may be ahead.
inline std::size_t bytes_ahead(const Resources& resources) {
  return std::min<std::uint64_t>(resources.memory_limit() / parts_at_once(resources) / 8,
                                 64U << 20U);
}

}  // namespace adql
