#include "compiler/syntax/parser/recognise.h"

#include <AdqlParser.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "compiler/syntax/limits.h"

namespace adql::parser {
namespace {

using adql_grammar::AdqlParser;

/// CASE, NOT, signs and joins can nest without brackets, so the parser's own depth has a limit too.
constexpr std::size_t deepest_rule = 12 * limits::bracket_depth;

/// The names of the grammar's tokens, by number: `SELECT` or `(` for a literal.
class TokenNames {
 public:
  explicit TokenNames(const antlr4::dfa::Vocabulary& vocabulary) {
    for (std::size_t type = 0; type <= vocabulary.getMaxTokenType(); ++type) {
      const std::string literal(vocabulary.getLiteralName(type));
      names_.push_back(literal.empty() ? "<" + std::string(vocabulary.getSymbolicName(type)) + ">"
                                       : literal.substr(1, literal.size() - 2));
    }
    // Number 0 has no name, and must not pass for the operator <>.
    for (std::size_t type = 1; type < names_.size(); ++type) types_.emplace(names_[type], type);
  }

  const std::string& name(std::size_t type) const { return names_.at(type); }

  std::size_t type(const Token& token) const {
    static constexpr auto by_kind = std::to_array<std::size_t>(
        {0, 0, AdqlParser::REGULAR_NAME, AdqlParser::QUOTED_NAME, AdqlParser::BRACKETED_NAME,
         AdqlParser::TEMPORARY_NAME, AdqlParser::STRING, AdqlParser::INTEGER, AdqlParser::DECIMAL,
         AdqlParser::QUERY_AHEAD, AdqlParser::CALL_AHEAD, AdqlParser::STAR_AHEAD,
         AdqlParser::ARCHIVE_AHEAD, antlr4::Token::EOF});
    static_assert(by_kind.size() == static_cast<std::size_t>(TokenKind::End) + 1);
    if (token.kind <= TokenKind::Symbol) return types_.at(token.text);
    return by_kind[static_cast<std::size_t>(token.kind)];
  }

 private:
  std::vector<std::string> names_;
  std::unordered_map<std::string_view, std::size_t> types_;
};

/// Shows the parser the type of one token at a time, which is all that an LL(1) parser looks at.
class TypeStream final : public antlr4::TokenStream {
 public:
  void load(const Tokens& tokens, const TokenNames& names) {
    types_.reserve(tokens.size());
    for (const parser::Token& token : tokens) types_.push_back(names.type(token));
    seek(0);
  }

  void seek(std::size_t index) override {
    index_ = index;
    current_.setType(types_[index]);
  }
  void consume() override { seek(std::min(index_ + 1, types_.size() - 1)); }
  std::size_t LA(ssize_t /*ahead*/) override { return types_[index_]; }
  antlr4::Token* LT(ssize_t /*ahead*/) override { return &current_; }
  std::size_t index() override { return index_; }
  std::size_t size() override { return types_.size(); }

  // Backtracking and ANTLR's own messages would need these.
  ssize_t mark() override { return 0; }
  void release(ssize_t /*marker*/) override {}
  antlr4::Token* get(std::size_t /*index*/) const override { return nullptr; }
  antlr4::TokenSource* getTokenSource() const override { return nullptr; }
  std::string getSourceName() const override { return {}; }
  std::string getText() override { return {}; }
  std::string getText(const antlr4::misc::Interval& /*interval*/) override { return {}; }
  std::string getText(antlr4::RuleContext* /*context*/) override { return {}; }
  std::string getText(antlr4::Token* /*first*/, antlr4::Token* /*last*/) override { return {}; }

 private:
  std::vector<std::size_t> types_;
  std::size_t index_ = 0;
  antlr4::CommonToken current_{antlr4::Token::INVALID_TYPE};
};

/// Stops at the first error, and remembers every choice that the offending token was put to.
class StopAtError final : public antlr4::DefaultErrorStrategy {
 public:
  struct Stop {
    antlr4::misc::IntervalSet expected;
  };

  void sync(antlr4::Parser* parser) override { choices_.push_back(parser->getState()); }
  void reportMatch(antlr4::Parser* /*parser*/) override { choices_.clear(); }
  antlr4::Token* recoverInline(antlr4::Parser* parser) override { throw stop(*parser); }
  void reportError(antlr4::Parser* parser, const antlr4::RecognitionException& /*error*/) override {
    throw stop(*parser);
  }

 private:
  Stop stop(antlr4::Parser& parser) {
    sync(&parser);
    const antlr4::atn::ATN& atn = parser.getATN();
    Stop result;
    for (const std::size_t state : choices_) {
      result.expected.addAll(atn.nextTokens(atn.states[state], nullptr));
    }
    return result;
  }

  std::vector<std::size_t> choices_;
};

/// Notes the rules as they end, in place of building ANTLR's parse tree.
class RecordingParser final : public AdqlParser, private antlr4::tree::ParseTreeListener {
 public:
  RecordingParser(TypeStream& stream, const Tokens& tokens, std::vector<Match>& matches)
      : AdqlParser(&stream), stream_(stream), tokens_(tokens), matches_(matches) {
    setBuildParseTree(false);
    setErrorHandler(std::make_shared<StopAtError>());
    addParseListener(this);
    open_.reserve(32);
  }

  void enterRule(antlr4::ParserRuleContext* context, std::size_t state, std::size_t rule) override {
    if (open_.size() == deepest_rule) {
      throw Error("query-too-deep"_code, tokens_[position()].range,
                  "the query is nested too deeply");
    }
    open_.push_back({static_cast<std::uint32_t>(rule), position(), 0});
    AdqlParser::enterRule(context, state, rule);
  }

  antlr4::Token* consume() override {
    stream_.consume();
    return stream_.LT(1);
  }

 private:
  void exitEveryRule(antlr4::ParserRuleContext* /*context*/) override {
    matches_.push_back({open_.back().rule, open_.back().first, position()});
    open_.pop_back();
  }
  void enterEveryRule(antlr4::ParserRuleContext* /*context*/) override {}
  void visitTerminal(antlr4::tree::TerminalNode* /*node*/) override {}
  void visitErrorNode(antlr4::tree::ErrorNode* /*node*/) override {}

  std::uint32_t position() { return static_cast<std::uint32_t>(stream_.index()); }

  TypeStream& stream_;
  const Tokens& tokens_;
  std::vector<Match>& matches_;
  std::vector<Match> open_;
};

}  // namespace

Recognised recognise(const Tokens& tokens, Goal goal) {
  Recognised result;
  result.matches.reserve(tokens.size() * 4);
  TypeStream stream;
  RecordingParser parser(stream, tokens, result.matches);
  static const TokenNames names(parser.getVocabulary());
  stream.load(tokens, names);
  try {
    if (goal == Goal::Script) {
      parser.script();
    } else {
      parser.lone_expression();
    }
  } catch (const StopAtError::Stop& stop) {
    Mismatch& mismatch = result.mismatch.emplace(Mismatch{stream.index(), {}});
    for (const ssize_t type : stop.expected.toList()) {
      if (type > 0) mismatch.expected.push_back(names.name(static_cast<std::size_t>(type)));
    }
  }
  return result;
}

}  // namespace adql::parser
