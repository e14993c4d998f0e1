#pragma once

#include <memory>
#include <vector>

#include "runtime/executor/attempt.h"

// A node's own rows, within the limits on them. All the arguments but `inputs` must outlive the
// reader.

namespace adql {

/// Starts the statements at once.
std::unique_ptr<RowReader> rows_of_statements(const StepContext& context, Engine& engine,
                                              const Statements& statements,
                                              const std::vector<Column>& columns);

/// For a plan with batching: the rows for each batch of its cones or keys in turn.
std::unique_ptr<RowReader> rows_in_batches(const StepContext& context, Engine& engine,
                                           const std::vector<Spool>& inputs);

}  // namespace adql
