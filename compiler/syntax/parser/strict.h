#pragma once

#include "adql/compiler/syntax/parse.h"
#include "compiler/syntax/parser/token.h"

namespace adql::parser {

/// Reports each piece of syntax that ADQL 2.1 lacks.
void check_strict(const Node& script, const Tokens& tokens, const Tokens& comments,
                  Diagnostics& diagnostics);

}  // namespace adql::parser
