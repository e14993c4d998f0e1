#include "compiler/syntax/parser/signposts.h"

#include <algorithm>

namespace adql::parser {
namespace {

/// Works from the last token to the first, since each signpost depends on those after it.
class Signposts {
 public:
  explicit Signposts(const Tokens& tokens) : tokens_(tokens), facts_(tokens.size() + 2) {}

  Tokens insert() {
    Tokens result;
    result.reserve(tokens_.size() + tokens_.size() / 4 + 4);
    for (std::size_t i = tokens_.size(); i-- > 0;) {
      result.push_back(tokens_[i]);
      if (const TokenKind kind = signpost_before(i); kind != TokenKind::End) {
        result.push_back({kind, {}, tokens_[i].range});
      }
    }
    std::reverse(result.begin(), result.end());
    return result;
  }

 private:
  struct Facts {
    std::uint32_t after_bracket = 0;  ///< For "(", the token after its ")".
    bool opens_query = false;
    bool leads_to_star = false;
  };

  /// The End token stands for all that lie outside, on either side.
  const Token& at(std::size_t i) const { return tokens_[std::min(i, tokens_.size() - 1)]; }

  TokenKind signpost_before(std::size_t i) {
    const Token& token = tokens_[i];
    if (token.kind == TokenKind::Keyword) return join_signpost(i);
    if (token.is(")")) {
      closers_.push_back(static_cast<std::uint32_t>(i));
      spare_conditions_.push_back(0);
    }
    if (token.is("(") && !closers_.empty()) {
      spare_conditions_.pop_back();
      facts_[i].after_bracket = closers_.back() + 1;
      closers_.pop_back();
      facts_[i].opens_query = holds_query(i);
      if (facts_[i].opens_query) return TokenKind::QueryAhead;
    }
    if (!token.is_name()) return TokenKind::End;
    facts_[i].leads_to_star =
        at(i + 1).is(".") && (at(i + 2).is("*") || facts_[i + 2].leads_to_star);
    if (at(i - 1).is(".")) return TokenKind::End;
    if (facts_[i].leads_to_star) return TokenKind::StarAhead;
    if (at(i + 1).is(":") && !at(i + 2).is(":")) return TokenKind::ArchiveAhead;
    return is_call(i) ? TokenKind::CallAhead : TokenKind::End;
  }

  /// An ON or a USING belongs to the nearest JOIN before it that has none yet.
  TokenKind join_signpost(std::size_t i) {
    const Token& token = tokens_[i];
    std::uint32_t& spare = spare_conditions_.back();
    if (token.is_any("ON", "USING")) ++spare;
    const bool starts_join =
        token.is_any("JOIN", "INNER", "LEFT", "RIGHT", "FULL") &&
        !at(i - 1).is_any("INNER", "LEFT", "RIGHT", "FULL", "OUTER", "NATURAL", "CROSS");
    if (!starts_join) return TokenKind::End;
    if (spare == 0)
      return token.is_any("JOIN", "INNER") ? TokenKind::BareJoinAhead : TokenKind::End;
    --spare;
    return TokenKind::End;
  }

  /// `((SELECT ...) UNION ...)` does, but `((SELECT ...) + 1)` and `f((SELECT ...))` do not.
  bool holds_query(std::size_t i) const {
    if (at(i + 1).is_any("SELECT", "WITH")) return true;
    if (!facts_[i + 1].opens_query) return false;
    if (at(i - 1).is_name() || at(i - 1).is_any("TRIM", "XMATCH")) return false;
    return at(facts_[i + 1].after_bracket)
        .is_any(")", "UNION", "EXCEPT", "INTERSECT", "ORDER", "OFFSET", "LIMIT");
  }

  /// `name(a, b) AS (` is the head of a WITH query.
  bool is_call(std::size_t i) const {
    if (tokens_[i].kind != TokenKind::RegularName || !at(i + 1).is("(")) return false;
    const std::size_t after = facts_[i + 1].after_bracket;
    return !(at(after).is("AS") && at(after + 1).is("("));
  }

  const Tokens& tokens_;
  pool::vector<Facts> facts_;
  pool::vector<std::uint32_t> closers_;
  /// For each open bracket, the join conditions seen so far whose JOIN has not been.
  pool::vector<std::uint32_t> spare_conditions_{0};
};

}  // namespace

Tokens with_signposts(const Tokens& tokens) {
  return Signposts(tokens).insert();
}

}  // namespace adql::parser
