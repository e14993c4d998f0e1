#pragma once

#include "runtime/serve/backend/backend.h"
#include "runtime/serve/backend/exchange.h"

namespace adql::serve {

/// POST /plan: runs a plan and its children, and answers with the rows. A caller that is not
/// `trusted` may name no log and no destination.
Response answer_plan(const Backend& backend, const Request& request, bool trusted);

/// GET /meta: all that a planner needs to know of this node.
Response answer_meta(const Backend& backend, const Request& request);

}  // namespace adql::serve
