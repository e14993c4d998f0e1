#pragma once

#include <httplib.h>

#include <string_view>

#include "runtime/serve/backend/exchange.h"

// Reads the parameters of a request. What is damaged or past a limit is a Refusal.

namespace adql::serve {

/// From a URL's query.
void add_encoded_values(std::string_view text, Form& form);
/// From a form in either encoding, or a plan in XML.
void add_body(const httplib::Request& request, const httplib::ContentReader& reader,
              std::size_t most_bytes, Form& form);

}  // namespace adql::serve
