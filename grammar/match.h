#pragma once

#include <cstdint>

#include "base/pool.h"

namespace adql_grammar {

/// A rule of the grammar that matched the tokens from `first` up to `end`.
struct Match {
  std::uint32_t rule = 0;
  std::uint32_t first = 0;
  std::uint32_t end = 0;
};

using Matches = adql::pool::vector<Match>;

}  // namespace adql_grammar
