#pragma once

#include "runtime/serve/backend/backend.h"
#include "runtime/serve/backend/exchange.h"

// TAP 1.1, below /tap, and Simple Cone Search 1.03, below /scs.

namespace adql::serve {

class Jobs;

Response answer_sync(const Backend& backend, const Request& request);
/// UWS 1.1.
Response answer_async(const Backend& backend, Jobs& jobs, const Request& request);
/// /capabilities, /availability and /tables.
Response answer_vosi(const Backend& backend, const Request& request);

Response answer_cone_search(const Backend& backend, const Request& request);
/// The path of a table's cone search. Empty if the table has no position.
std::string cone_search_path(const Table& table);

/// Runs the query that TAP's parameters describe. The caller holds a slot. `ucds` replace those of
/// the result's columns, by name. Throws Error.
Response run_tap_query(const Backend& backend, const Form& form, const Cancellation& cancellation,
                       QueryLog::Entry& entry, const std::map<std::string, std::string>& ucds = {});
/// The tables that the parameter UPLOAD names. Throws Error.
std::vector<Upload> requested_uploads(const Backend& backend, const Form& form,
                                      const Cancellation& cancellation);
Response error_votable(const Diagnostic& diagnostic);

}  // namespace adql::serve
