#pragma once

#include "runtime/serve/backend/backend.h"
#include "runtime/serve/backend/exchange.h"

namespace adql::serve {

/// The page at /, its script and style, and the JSON that it asks for below /api.
Response answer_page(Backend& backend, const Request& request);

}  // namespace adql::serve
