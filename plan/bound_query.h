#pragma once

#include <cstddef>
#include <optional>

#include "adql/dialects/translate.h"
#include "compiler/bound/tree.h"

namespace adql {

/// A node's query as the planner made it.
struct BoundQuery {
  bound::Program program;
  CompileOptions options;      ///< For optimise() and emit().
  bound::Exprs batch_targets;  ///< See Batching::targets.
};

struct ExecPlan;
/// A plan's query, optimised and with its constants folded. Nothing if the plan has only SQL, or
/// its ADQL is wrong.
std::optional<BoundQuery> optimised_query(const ExecPlan& plan);

/// Optimises and emits it. Its inputs have no indexes, and fewer columns than the tables that they
/// replace, so rules may fire that did not on the whole query. Throws Error.
Statements emit_query(const BoundQuery& query, const Dialect& dialect, Context& context);

/// Moves the last `count` items of the query's result to its `batch_targets`.
void take_batch_targets(BoundQuery& query, std::size_t count);

}  // namespace adql
