#pragma once

#include <string>
#include <string_view>

#include "adql/compiler/syntax/parse.h"

namespace adql {

/// Any node as tidy ADQL, with no final newline. Brackets are kept, and added where precedence
/// needs them. Given the `source` that the node was parsed from, its comments are kept too.
std::string to_adql(const Node& node, std::string_view source = {});

}  // namespace adql
