#include "compiler/bound/sql_text.h"

#include <algorithm>
#include <cctype>
#include <initializer_list>
#include <utility>

#include "adql/base/diagnostic.h"
#include "base/pool.h"
#include "base/text.h"

namespace adql::bound {
namespace {

constexpr std::string_view operator_signs = "+-*/%<>=!|&^~#@:";

struct SqlToken {
  std::string_view text;
  /// Any for what only separates; Atom for what is not an operator, or is one that binds tightest.
  Precedence precedence = Precedence::Any;

  bool is(std::string_view word) const {
    return word.size() == text.size() && equal_ignoring_case(word, text);
  }
  bool is_any(std::initializer_list<std::string_view> words) const {
    return std::ranges::any_of(words, [&](std::string_view word) { return is(word); });
  }
};

bool is_word_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '.';
}

std::size_t token_length(std::string_view sql) {
  const char first = sql.front();
  if (first == '\'' || first == '"' || first == '`') {
    return std::min(sql.find(first, 1), sql.size() - 1) + 1;
  }
  if (first == '{') {
    if (const std::size_t close = sql.find('}'); close != std::string_view::npos) return close + 1;
    throw Error("bad-template"_code, "a template has a { that is never closed");
  }
  if (is_word_character(first)) {
    return static_cast<std::size_t>(std::ranges::find_if_not(sql, is_word_character) - sql.begin());
  }
  return std::clamp<std::size_t>(sql.find_first_not_of(operator_signs), 1, sql.size());
}

Precedence precedence_of_word(const SqlToken& word) {
  if (word.is_any({"CASE", "WHEN", "THEN", "ELSE", "END", "AS", "DISTINCT", "FROM", "FOR", "BY",
                   "ORDER", "USING"})) {
    return Precedence::Any;
  }
  if (word.is_any({"IS", "IN", "BETWEEN", "LIKE", "ILIKE", "GLOB", "REGEXP", "RLIKE", "ESCAPE"})) {
    return Precedence::Comparison;
  }
  if (word.is("DIV")) return Precedence::Product;
  if (word.is("OR")) return Precedence::Or;
  if (word.is("AND")) return Precedence::And;
  if (word.is("NOT")) return Precedence::Not;
  return word.is_any({"COLLATE", "AT"}) ? Precedence::Other : Precedence::Atom;
}

Precedence precedence_of_token(const SqlToken& token) {
  const char first = token.text.front();
  if (is_word_character(first)) return precedence_of_word(token);
  if (first == '(' || first == ')' || first == ',') return Precedence::Any;
  if (operator_signs.find(first) == std::string_view::npos || token.is("::")) {
    return Precedence::Atom;
  }
  if (token.is_any({"+", "-"})) return Precedence::Sum;
  if (token.is_any({"*", "/", "%"})) return Precedence::Product;
  return token.is_any({"=", "<>", "!=", "<", "<=", ">", ">="}) ? Precedence::Comparison
                                                               : Precedence::Other;
}

/// With blank tokens at each end, so that every real one has neighbours.
pool::vector<SqlToken> sql_tokens(std::string_view sql) {
  pool::vector<SqlToken> tokens(2);
  tokens.reserve(24);
  while (!sql.empty()) {
    const bool blank = std::isspace(static_cast<unsigned char>(sql.front())) != 0;
    SqlToken token{sql.substr(0, blank ? 1 : token_length(sql))};
    sql.remove_prefix(token.text.size());
    if (blank) continue;
    token.precedence = precedence_of_token(token);
    tokens.push_back(token);
  }
  tokens.emplace_back();
  return tokens;
}

Precedence needed_beside(const SqlToken& token, bool operand_follows) {
  // PostgreSQL takes no COLLATE in the lower bound.
  if (operand_follows && token.is("BETWEEN")) return Precedence::Sum;
  switch (token.precedence) {
    case Precedence::Comparison: return Precedence::Other;
    case Precedence::Other: return Precedence::Atom;
    case Precedence::Sum: return operand_follows ? Precedence::Product : Precedence::Sum;
    // Not Sign: Transact-SQL reads a / -b * c as a / -(b * c).
    case Precedence::Product: return operand_follows ? Precedence::Atom : Precedence::Product;
    default: return token.precedence;
  }
}

bool is_sign(const SqlToken& token, const SqlToken& previous) {
  return token.precedence == Precedence::Sum && previous.precedence != Precedence::Atom &&
         !previous.is_any({")", "END"});
}

}  // namespace

SqlText::SqlText(std::string sql) : text(std::move(sql)), hash(std::hash<std::string>{}(text)) {
  const pool::vector<SqlToken> tokens = sql_tokens(text);
  const char* copied = text.data();
  std::size_t depth = 0;
  std::size_t cases = 0;
  for (std::size_t i = 2; i + 1 < tokens.size(); ++i) {
    const SqlToken& token = tokens[i];
    const SqlToken& previous = tokens[i - 1];
    if (token.text.front() == '{') {
      slots.push_back({.before = {copied, token.text.data()},
                       .name = token.text.substr(1, token.text.size() - 2),
                       .needs = is_sign(previous, tokens[i - 2])
                                    ? Precedence::Atom
                                    : std::max(needed_beside(previous, true),
                                               needed_beside(tokens[i + 1], false)),
                       .pending = 4 * depth + cases + (i == 2 || previous.is("(") ? 0 : 2),
                       .cases = cases});
      copied = token.text.data() + token.text.size();
    } else if (token.is_any({"(", "CASE"})) {
      ++depth;
      cases += token.is("CASE") ? 1 : 0;
      has_nullif |= previous.is("NULLIF");
      has_coalesce |= previous.is("COALESCE");
      has_window |= previous.is("OVER");
    } else if (depth > 0 && token.is_any({")", "END"})) {
      --depth;
      cases -= token.is("END") && cases > 0 ? 1 : 0;
    } else if (depth == 0) {
      precedence =
          std::min(precedence, is_sign(token, previous) ? Precedence::Sign : token.precedence);
      is_concatenation |= token.is("||");
    }
  }
  after = {copied, std::as_const(text).data() + text.size()};
  is_bare_slot = tokens.size() == 4 && slots.size() == 1;
  // A bare operand holds together only as well as whatever fills it.
  if (is_bare_slot) slots[0].needs = Precedence::Atom;
}

}  // namespace adql::bound
