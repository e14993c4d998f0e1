#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "compiler/syntax/parser/token.h"

namespace adql::parser {

/// A rule of the grammar that matched the tokens from `first` up to `end`.
struct Match {
  std::uint32_t rule = 0;
  std::uint32_t first = 0;
  std::uint32_t end = 0;
};

struct Mismatch {
  std::size_t token = 0;
  /// What could have stood there: keywords, symbols and the grammar's names for other tokens.
  std::vector<std::string> expected;
};

struct Recognised {
  std::vector<Match> matches;  ///< Each rule follows those inside it.
  std::optional<Mismatch> mismatch;
};

enum class Goal : std::uint8_t { Script, Expression };

/// Runs the generated parser as far as the first token that does not fit. Throws Error if the
/// nesting is too deep.
Recognised recognise(const Tokens& tokens, Goal goal);

}  // namespace adql::parser
