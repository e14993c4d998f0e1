#pragma once

#include "runtime/serve/backend/backend.h"
#include "runtime/serve/backend/exchange.h"

// TAP 1.1, below /tap.

namespace adql::serve {

class Jobs;

Response answer_sync(Backend& backend, const Request& request);
/// UWS 1.1.
Response answer_async(const Backend& backend, Jobs& jobs, const Request& request);
/// /capabilities, /availability and /tables.
Response answer_vosi(const Backend& backend, const Request& request);

/// Runs the query that TAP's parameters describe. The caller holds a slot. Throws Error.
Response run_tap_query(const Backend& backend, const Form& form, const Cancellation& cancellation);
Response error_votable(const Diagnostic& diagnostic);

}  // namespace adql::serve
