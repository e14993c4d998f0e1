#pragma once

#include "compiler/bound/tree.h"

namespace adql::binding {

/// Throws Error if the result has numbers that a stray word makes text. It is for a result that
/// goes into a database, where they would be ordered by spelling from then on.
void check_result_has_no_stray_text(const bound::Program& program);

}  // namespace adql::binding
