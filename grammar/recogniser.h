#pragma once

// The base class of the generated parser. It follows ANTLR's own header, as CMakeLists.txt
// arranges.
//
// ANTLR's runtime allocates a context for each rule, and reaches tokens and its error strategy
// through virtual calls. An LL(1) grammar with no actions needs none of that, so the members below
// hide those of antlr4::Parser that generated code uses. That makes parsing several times as fast.
#pragma GCC system_header  // Hiding them is intended.

#include <cstddef>
#include <cstdint>
#include <exception>
#include <vector>

#include "grammar/match.h"

namespace adql_grammar {

/// Lists the rules that match, in place of building a parse tree, and stops at the first error.
class Recogniser : public antlr4::Parser {
 public:
  /// Thrown when the current token fits no rule.
  struct NoViableAltException {
    explicit NoViableAltException(Recogniser* parser) { parser->sync(parser); }
  };
  /// Thrown when too many rules are open.
  struct TooDeep {};

  using Parser::Parser;

  adql::pool::vector<std::size_t> types;  ///< The input: the type of each token. The last is EOF.
  std::size_t deepest_rule = 0;
  std::uint32_t at = 0;  ///< The current token.
  Matches matches;       ///< Each rule follows those inside it.
  /// If asked for, the states of the ATN in which the current token was looked at. They tell what
  /// was expected.
  bool keeps_states = false;
  std::vector<std::size_t> states_tried;

  // The rest is for generated code.

  // Tokens.
  Recogniser* const _input = this;
  std::size_t LA(int /*ahead*/) const { return types[at]; }
  antlr4::Token* consume() final {
    at += at + 1 < types.size() ? 1 : 0;
    return nullptr;
  }
  antlr4::Token* match(std::size_t type) final {
    if (types[at] != type) recoverInline(this);
    reportMatch(this);
    return consume();
  }

  // Rules.
  struct {
    template <typename Context>
    Context* createInstance(antlr4::ParserRuleContext* /*parent*/, std::size_t /*state*/) {
      return nullptr;
    }
  } _tracker;
  std::size_t getState() const { return state_; }
  void setState(std::size_t state) { state_ = state; }
  void enterOuterAlt(const void* /*context*/, std::size_t /*alternative*/) {}
  void enterRule(const void* /*context*/, std::size_t /*state*/, std::size_t rule) {
    if (open_.size() == deepest_rule) throw TooDeep{};
    open_.push_back({static_cast<std::uint32_t>(rule), at});
  }
  void exitRule() {
    matches.push_back({open_.back().rule, open_.back().first, at});
    open_.pop_back();
  }
  template <typename Action>
  struct AtExit {
    Action action;
    ~AtExit() { action(); }
  };
  template <typename Action>
  static AtExit<Action> finally(Action action) {
    return {action};
  }

  // Errors.
  Recogniser* const _errHandler = this;
  void sync(Recogniser* /*parser*/) {
    if (keeps_states) states_tried.push_back(state_);
  }
  void reportMatch(Recogniser* /*parser*/) { states_tried.clear(); }
  [[noreturn]] void recoverInline(Recogniser* parser) { throw NoViableAltException(parser); }
  [[noreturn]] void reportError(Recogniser* /*parser*/, const std::exception& /*error*/) { throw; }
  void recover(Recogniser* /*parser*/, const std::exception_ptr& /*error*/) {}

 private:
  std::size_t state_ = 0;
  Matches open_;
};

}  // namespace adql_grammar
