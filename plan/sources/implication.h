#pragma once

#include <optional>
#include <string>

#include "compiler/bound/tree.h"

namespace adql::planning {

/// Looks for a row for which all of `holding` are true and none of `failing` is. Gives nothing if
/// there surely is none; otherwise such a row in words, such as "dec = -1". It reasons about
/// columns compared with constants, and takes any other test as a black box.
std::optional<std::string> find_row(const bound::Program& program, const bound::Exprs& holding,
                                    const bound::Exprs& failing);

}  // namespace adql::planning
