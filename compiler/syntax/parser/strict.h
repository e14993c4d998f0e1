#pragma once

#include "compiler/syntax/node.h"
#include "compiler/syntax/parser/scanner.h"

namespace adql::parser {

/// Reports, in the order of the source, each piece of syntax that ADQL 2.1 lacks.
void check_strict(const Node& script, const Scanned& source, Diagnostics& diagnostics);

}  // namespace adql::parser
