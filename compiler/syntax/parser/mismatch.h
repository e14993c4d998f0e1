#pragma once

#include "compiler/syntax/parser/recognise.h"

namespace adql::parser {

/// Says in a user's terms what was expected, and what may have been meant.
Error explain(const Tokens& tokens, const Mismatch& mismatch);

}  // namespace adql::parser
