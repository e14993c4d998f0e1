#pragma once

#include "adql/compiler/syntax/parse.h"
#include "compiler/syntax/parser/recognise.h"

namespace adql::parser {

/// Reports the first syntax error in the scanner's tokens, then mends or skips it to find others.
void report_syntax_errors(Tokens scanned, Goal goal, Mode mode, Diagnostics& diagnostics);

}  // namespace adql::parser
