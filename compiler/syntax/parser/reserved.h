#pragma once

#include <string_view>

namespace adql::parser {

/// Whether ADQL 2.1 reserves the word, in any letter case, for itself or for SQL.
bool is_reserved(std::string_view word);

}  // namespace adql::parser
