#pragma once

#include "compiler/syntax/parse.h"
#include "compiler/syntax/parser/recognise.h"

namespace adql::parser {

/// Says what is wrong at `first`, then goes on to look for further errors.
void report_mismatches(Tokens tokens, const Mismatch& first, Goal goal, Diagnostics& diagnostics);

}  // namespace adql::parser
