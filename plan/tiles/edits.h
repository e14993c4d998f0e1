#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "adql/plan/exec_plan.h"

// What people may change in the plans of a crossmatch.

namespace adql::tiles {

/// These throw an Error that says in its message where in the plan's ADQL the fault lies.
Node parse_plan_adql(const std::string& adql);
[[noreturn]] void throw_plan_fault(const Diagnostics& diagnostics);

/// FNV-1a, which unlike std::hash is the same everywhere.
std::uint64_t stable_hash(std::string_view text);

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
