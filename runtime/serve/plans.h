#pragma once

#include "runtime/serve/exchange.h"
#include "runtime/serve/site.h"

namespace adql::serve {

/// POST /plan: runs a plan and its children, and answers with the rows. A caller that is not
/// `trusted` may name no log and no destination.
Response answer_plan(Site& site, const Request& request, bool trusted);

/// GET /meta: all that a planner needs to know of this node.
Response answer_meta(const Site& site, const Request& request);

}  // namespace adql::serve
