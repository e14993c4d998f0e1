#pragma once

#include <array>
#include <string>

namespace adql {

/// A join index in a store, which holds all the pairs of a plain inner match.
struct JoinIndex {
  std::string archive;  ///< The store's name in the federation.
  std::string table;
  /// ADQL that gives those pairs. Its two items are the inputs' keys, named as the index has them.
  std::string pairs;
  std::array<std::string, 2> releases;  ///< Of the inputs, when they were joined.
};

}  // namespace adql
