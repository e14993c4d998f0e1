#pragma once

#include "adql/compiler/syntax/parse.h"
#include "compiler/syntax/parser/token.h"

namespace adql::parser {

/// Turns into keywords the words that stand where that keyword can, so that elsewhere `end`, `desc`
/// or `offset` may name a column.
Tokens with_keywords(Tokens tokens, Mode mode);

/// Whether the word is a keyword wherever it stands, except after a dot.
bool is_always_keyword(std::string_view word);

/// The keywords that `word` may be a misspelling of, the likeliest first.
std::vector<std::string_view> keywords_like(std::string_view word);

}  // namespace adql::parser
