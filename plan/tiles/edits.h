#pragma once

#include <string>
#include <vector>

#include "plan/exec_plan.h"

// What people may change in the plans of a crossmatch.

namespace adql::tiles {

/// Whether an expanded table has this column. Keys are always kept; with no `wanted`, all are.
bool is_wanted(const CrossmatchStep& step, const std::vector<std::string>& wanted,
               const std::string& name);
/// Throws Error unless each of `wanted` is among `names`.
void check_columns_exist(const std::vector<std::string>& wanted,
                         const std::vector<std::string>& names);

/// Changes whenever an edit could change the rows of a join.
std::string checksum_of(const ExecPlan& join);

/// Leaves only these columns, and the keys, in the parsed ADQL of an expand plan. Throws Error.
void keep_columns(Node& script, const CrossmatchStep& step, const std::vector<std::string>& names);

}  // namespace adql::tiles
