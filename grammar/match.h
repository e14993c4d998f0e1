#pragma once

#include <cstdint>

namespace adql_grammar {

/// A rule of the grammar that matched the tokens from `first` up to `end`.
struct Match {
  std::uint32_t rule = 0;
  std::uint32_t first = 0;
  std::uint32_t end = 0;
};

}  // namespace adql_grammar
