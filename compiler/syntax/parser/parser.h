#pragma once

#include "adql/compiler/syntax/parse.h"
#include "compiler/syntax/parser/recognise.h"

namespace adql::parser {

/// text -> tokens -> the rules that they match -> tree
Parsed parse_text(std::string_view text, Goal goal, Mode mode);

}  // namespace adql::parser
