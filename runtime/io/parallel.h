#pragma once

#include <cstddef>
#include <functional>

namespace adql {

/// Calls `work` with each number below `count`, on at most `width` threads, the caller's among
/// them. The first failure calls `on_failure`, stops further calls, and is thrown once all have
/// returned.
void for_each_in_parallel(std::size_t count, std::size_t width,
                          const std::function<void(std::size_t)>& work,
                          const std::function<void()>& on_failure = {});

}  // namespace adql
