#pragma once

#include "runtime/serve/exchange.h"
#include "runtime/serve/site.h"

// TAP 1.1, below /tap.

namespace adql::serve {

class Jobs;

Response answer_sync(Site& site, const Request& request);
/// UWS 1.1.
Response answer_async(const Site& site, Jobs& jobs, const Request& request);
/// /capabilities, /availability and /tables.
Response answer_vosi(const Site& site, const Request& request);

/// Runs the query that TAP's parameters describe. The caller holds a slot. Throws Error.
Response run_tap_query(const Site& site, const Form& form, const Cancellation& cancellation);
Response error_votable(const Diagnostic& diagnostic);

}  // namespace adql::serve
