#pragma once

#include "compiler/syntax/parser/token.h"

namespace adql::parser {

/// The tokens with a signpost before each bracketed query, call, `table.*` and `archive:`. One pass
/// thus settles every choice that would otherwise make the parser read ahead without bound.
Tokens with_signposts(const Tokens& tokens);

}  // namespace adql::parser
