#pragma once

#include <cstddef>

#include "adql/compiler/compile.h"
#include "compiler/bound/tree.h"

namespace adql {

/// A node's query as the planner made it.
struct BoundQuery {
  bound::Program program;
  CompileOptions options;      ///< For optimise() and emit().
  bound::Exprs batch_targets;  ///< See Batching::targets.
};

/// Moves the last `count` items of the query's result to its `batch_targets`.
void take_batch_targets(BoundQuery& query, std::size_t count);

}  // namespace adql
