#pragma once

#include "runtime/serve/exchange.h"
#include "runtime/serve/site.h"

namespace adql::serve {

/// The page at /, its script and style, and the JSON that it asks for below /api.
Response answer_page(Site& site, const Request& request);

}  // namespace adql::serve
