#pragma once

#include <string_view>

#include "compiler/syntax/parser/token.h"

namespace adql::parser {

/// After this many errors, more would only bury the first.
constexpr std::size_t most_errors = 20;

struct Scanned {
  Tokens tokens;  ///< Every word is still a RegularName, and the brackets are balanced.
  Tokens comments;
};

/// Splits `text`, which must outlive the result. A slip with one reading, such as curly quotes, is
/// added to the diagnostics and mended, so that parsing can find more. Any other throws Error.
Scanned scan(std::string_view text, Diagnostics& diagnostics);

/// The offsets of the question marks that are not in quotes or comments.
std::vector<std::size_t> find_placeholders(std::string_view pattern);

}  // namespace adql::parser
