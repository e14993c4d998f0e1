#pragma once

#include <array>
#include <string>
#include <vector>

#include "compiler/bound/tree.h"
#include "compiler/context.h"
#include "plan/federation.h"

namespace adql {

/// A join index in a store, which holds all the pairs of a plain inner match.
struct JoinIndex {
  std::string archive;  ///< The store's name in the federation.
  std::string table;
  /// ADQL that gives those pairs. Its two items are the inputs' keys, named as the index has them.
  std::string pairs;
  std::array<std::string, 2> releases;  ///< Of the inputs, when they were joined.
};

/// Where a block joins two tables by the same match as an index, or a narrower one, and both are
/// still of the same release, makes it find its pairs in the index.
void use_join_indexes(bound::Program& program, const std::vector<JoinIndex>& indexes,
                      const Federation& federation, Context& context);

}  // namespace adql
