#include "compiler/syntax/parser/recovery.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "compiler/syntax/parser/keywords.h"
#include "compiler/syntax/parser/mismatch.h"
#include "compiler/syntax/parser/signposts.h"

namespace adql::parser {
namespace {

constexpr int most_syntax_errors = 8;
/// Each guess costs a parse, and a query longer than this was not typed.
constexpr std::size_t most_tokens_to_mend = 5'000;

/// A guess at what was meant counts only if the parser then gets further.
class Recovery {
 public:
  Recovery(Tokens scanned, Goal goal, Mode mode, Diagnostics& diagnostics)
      : tokens_(std::move(scanned)), goal_(goal), mode_(mode), diagnostics_(diagnostics) {}

  void run() {
    for (int round = 0; round < most_syntax_errors; ++round) {
      const Attempt failed = attempt(tokens_);
      if (!failed.error) return;
      const bool small = tokens_.size() <= most_tokens_to_mend;
      if (small && mend(failed.at)) continue;
      diagnostics_.add(failed.error->diagnostic());
      if (!small || goal_ != Goal::Script || !skip_to_next_clause(failed.at)) return;
    }
  }

 private:
  struct Attempt {
    std::optional<Error> error;
    std::size_t at = 0;  ///< Among the scanner's tokens.
  };

  Attempt attempt(const Tokens& scanned) const {
    const Tokens tokens = with_signposts(with_keywords(scanned, mode_));
    const std::optional<Mismatch> mismatch = recognise(tokens, goal_).mismatch;
    if (!mismatch) return {};
    const auto end = tokens.begin() + static_cast<std::ptrdiff_t>(mismatch->token);
    const auto at =
        std::count_if(tokens.begin(), end, [](const Token& t) { return !t.is_signpost(); });
    return {explain(tokens, *mismatch), static_cast<std::size_t>(at)};
  }

  /// Keeps `guess` if the parser accepts its token at `index`.
  bool keep_if_better(Tokens guess, std::size_t index) {
    const Attempt next = attempt(guess);
    if (next.error && next.at <= index) return false;
    tokens_ = std::move(guess);
    return true;
  }

  bool mend(std::size_t at) {
    // A misspelt keyword often passes for an alias, or a table, so that the error shows later.
    return (at > 0 && respell(at - 1, at)) || respell(at, at + 1) ||
           (at > 1 && respell(at - 2, at)) || drop_comma(at) || quote_keyword(at);
  }

  bool respell(std::size_t index, std::size_t must_pass) {
    const Token word = tokens_[index];
    if (word.kind != TokenKind::RegularName || word.text.size() < 3) return false;
    for (const std::string_view keyword : keywords_like(word.text)) {
      Tokens guess = tokens_;
      guess[index].text = keyword;
      if (!keep_if_better(std::move(guess), must_pass)) continue;
      diagnostics_.error("misspelt-keyword"_code, word.range,
                         fmt::format("{} is not a keyword", word.text),
                         fmt::format("did you mean {}?", keyword));
      return true;
    }
    return false;
  }

  bool drop_comma(std::size_t at) {
    if (at == 0 || !tokens_[at - 1].is(",")) return false;
    const SourceRange comma = tokens_[at - 1].range;
    Tokens guess = tokens_;
    guess.erase(guess.begin() + static_cast<std::ptrdiff_t>(at - 1));
    // Before a sign or a star, the two items would merely run together.
    if (guess[at - 1].is("*") || !keep_if_better(std::move(guess), at)) return false;
    diagnostics_.error("extra-comma"_code, comma, "no item follows this comma", "remove it");
    return true;
  }

  bool quote_keyword(std::size_t at) {
    const Token word = tokens_[at];
    if (word.kind != TokenKind::RegularName || !is_always_keyword(word.text)) return false;
    Tokens guess = tokens_;
    guess[at].kind = TokenKind::QuotedName;
    // Nearly any word can pass for an alias, and any two for a value and its alias.
    if (at == 0 || with_keywords(tokens_, mode_)[at - 1].ends_operand()) return false;
    if (!keep_if_better(std::move(guess), at + (tokens_[at + 1].is(",") ? 1 : 2))) return false;
    diagnostics_.error(
        "reserved-word"_code, word.range,
        fmt::format("{} is a keyword, so it cannot be a name here", to_upper(word.text)),
        fmt::format("put it in double quotes: \"{}\"", word.text));
    return true;
  }

  /// Replaces everything before the next outermost clause with a start that is known to be right.
  bool skip_to_next_clause(std::size_t at) {
    const Tokens marked = with_keywords(tokens_, mode_);
    int depth = 0;
    for (std::size_t i = 0; i < marked.size(); ++i) {
      const Token& token = marked[i];
      depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
      if (i <= at || depth > 0 ||
          !token.is_any("SELECT", "FROM", "WHERE", "GROUP", "HAVING", "ORDER"))
        continue;
      Tokens rest;
      if (!token.is("SELECT"))
        rest = {{TokenKind::Keyword, "SELECT", {}}, {TokenKind::Symbol, "*", {}}};
      if (!token.is_any("SELECT", "FROM")) {
        rest.insert(rest.end(),
                    {{TokenKind::Keyword, "FROM", {}}, {TokenKind::RegularName, "t", {}}});
      }
      rest.insert(rest.end(), tokens_.begin() + static_cast<std::ptrdiff_t>(i), tokens_.end());
      tokens_ = std::move(rest);
      return true;
    }
    return false;
  }

  Tokens tokens_;
  Goal goal_;
  Mode mode_;
  Diagnostics& diagnostics_;
};

}  // namespace

void report_syntax_errors(Tokens scanned, Goal goal, Mode mode, Diagnostics& diagnostics) {
  Recovery(std::move(scanned), goal, mode, diagnostics).run();
}

}  // namespace adql::parser
