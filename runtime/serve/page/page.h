#pragma once

#include "runtime/serve/backend/backend.h"
#include "runtime/serve/backend/exchange.h"
#include "runtime/serve/tap/examples.h"

namespace adql::serve {

/// The page at /, its script and style, and the JSON that it asks for below /api.
Response answer_page(const Backend& backend, Examples& examples, const Request& request);

}  // namespace adql::serve
