#pragma once

#include <string>

#include "adql/plan/exec_plan.h"
#include "adql/plan/planner.h"
#include "plan/tiles/input_tables.h"

// Checks that a plan or a join index still fits its inputs, for when no fingerprint can say so.
// The catalog of `options` adds functions and footprints to the federation's. All throw Error.

namespace adql::tiles {

/// The query of a join plan, reading the inputs' whole tables in place of one tile of each.
Node query_over_tables(const ExecPlan& join);

/// Counts the inputs as they are now, and says why the plan's tiles or margin could lose rows of
/// `query`. Empty if they could not. It also checks the keys again.
std::string find_tiling_fault(const Node& query, const ExecPlan& join, const Federation& federation,
                              const CompileOptions& options, const RunQuery& run_query);

/// ADQL that counts the pairs of a join index that fail the conditions of `query`. It looks up
/// keys, and does not search the sky. Empty if the join gives no pairs.
std::string count_of_false_pairs(const Node& query, const CrossmatchStep& step,
                                 const Federation& federation, const CompileOptions& options);

}  // namespace adql::tiles
