#pragma once

#include <vector>

#include "adql/compiler/syntax/parse.h"
#include "compiler/syntax/parser/recognise.h"

namespace adql::parser {

/// Builds the tree from the leaves up, without recursion. Throws Error if it grows too deep.
Node build_tree(const Tokens& tokens, const Matches& matches);

}  // namespace adql::parser
