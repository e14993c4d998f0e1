#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "compiler/syntax/parser/token.h"
#include "grammar/match.h"

namespace adql::parser {

using adql_grammar::Match;
using adql_grammar::Matches;

struct Mismatch {
  std::size_t token = 0;
  /// What could have stood there: keywords, symbols and the grammar's names for other tokens.
  std::vector<std::string> expected;
};

struct Recognised {
  Matches matches;  ///< Each rule follows those inside it.
  std::optional<Mismatch> mismatch;
};

enum class Goal : std::uint8_t { Script, Expression };

/// Runs the generated parser as far as the first token that does not fit. Throws Error if the
/// nesting is too deep.
Recognised recognise(const Tokens& tokens, Goal goal);

}  // namespace adql::parser
