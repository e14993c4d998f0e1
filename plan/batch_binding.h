#pragma once

#include <string>
#include <vector>

#include "adql/plan/exec_plan.h"
#include "plan/bound_query.h"

// The ADQL of a plan that has batching, as bound trees. These throw Error.

namespace adql {

Error bad_batching();

/// The query of a plan that was loaded. Its targets are bound as items, so that they see its
/// tables.
BoundQuery bind_with_targets(const ExecPlan& plan, const std::vector<std::string>& targets);

/// A test of `values`, which it calls c0, c1... It goes through the binder, which knows how values
/// of any two types are compared.
bound::ExprPtr bind_test(const std::string& test, const bound::Exprs& values);

}  // namespace adql
