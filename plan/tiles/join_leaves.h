#pragma once

#include <vector>

#include "compiler/bound/tree.h"

namespace adql::tiles {

/// A table or a subquery in FROM, and which of its rows can play a part in the result.
struct JoinLeaf {
  bound::RelationPtr relation;
  /// Each row of the result has one of its rows, and the others make no difference to that.
  bool is_required = false;
  /// A row that never passes these can be left out. They may read other leaves too.
  bound::Exprs conditions;
};

/// The leaves of `from`, from left to right, for a block with these conditions in WHERE.
std::vector<JoinLeaf> join_leaves(const bound::RelationPtr& from, bound::Exprs where);

}  // namespace adql::tiles
