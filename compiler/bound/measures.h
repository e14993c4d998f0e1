#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "adql/base/diagnostic.h"
#include "compiler/syntax/limits.h"

// The size and depth that make() gives to expressions and to queries.

namespace adql::bound {

inline std::uint64_t add_sizes(std::uint64_t a, std::uint64_t b) {
  return std::min(a + b, std::uint64_t{1} << 62U);
}

inline std::uint32_t checked_depth(std::size_t depth, SourceRange range) {
  if (depth <= limits::bound_depth) return static_cast<std::uint32_t>(depth);
  throw Error("query-too-deep"_code, range, "once rewritten, the query is nested too deeply",
              "compute a part of it first, with SELECT ... INTO #name");
}

}  // namespace adql::bound
