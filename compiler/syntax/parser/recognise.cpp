#include "compiler/syntax/parser/recognise.h"

#include <AdqlParser.h>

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
         AdqlParser::ARCHIVE_AHEAD, AdqlParser::BARE_JOIN_AHEAD, antlr4::Token::EOF});
    static_assert(by_kind.size() == static_cast<std::size_t>(TokenKind::End) + 1);
    if (token.kind <= TokenKind::Symbol) return types_.at(token.text);
    return by_kind[static_cast<std::size_t>(token.kind)];
  }

 private:
  std::vector<std::string> names_;
  std::unordered_map<std::string_view, std::size_t> types_;
};

std::vector<std::string> expected_tokens(const AdqlParser& parser, const TokenNames& names) {
  const antlr4::atn::ATN& atn = parser.getATN();
  antlr4::misc::IntervalSet types;
  for (const std::size_t state : parser.states_tried) {
    types.addAll(atn.nextTokens(atn.states[state], nullptr));
  }
  std::vector<std::string> expected;
  for (const ssize_t type : types.toList()) {
    if (type > 0) expected.push_back(names.name(static_cast<std::size_t>(type)));
  }
  return expected;
}

/// Only a second run, after a mismatch, pays for noting what each state expected.
Recognised run_parser(const Tokens& tokens, Goal goal, bool explains) {
  AdqlParser parser(nullptr);
  parser.keeps_states = explains;
  static const TokenNames names(parser.getVocabulary());
  parser.types.reserve(tokens.size());
  for (const Token& token : tokens) parser.types.push_back(names.type(token));
  parser.matches.reserve(tokens.size() * 4);
  parser.deepest_rule = deepest_rule;
  std::optional<Mismatch> mismatch;
  try {
    if (goal == Goal::Script) {
      parser.script();
    } else {
      parser.lone_expression();
    }
  } catch (const AdqlParser::TooDeep&) {
    throw Error("query-too-deep"_code, tokens[parser.at].range, "the query is nested too deeply");
  } catch (const AdqlParser::NoViableAltException&) {
    if (!explains) return run_parser(tokens, goal, true);
    mismatch = {parser.at, expected_tokens(parser, names)};
  }
  return {std::move(parser.matches), std::move(mismatch)};
}

}  // namespace

Recognised recognise(const Tokens& tokens, Goal goal) {
  return run_parser(tokens, goal, false);
}

}  // namespace adql::parser
