#include "dialects/print/pattern.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <initializer_list>

#include "base/text.h"

namespace adql {
namespace {

constexpr std::string_view operator_signs = "+-*/%<>=!|&^~#@:";

bool is_word_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '.';
}

bool is_slot(std::string_view token) {
  return token.size() > 2 && token.front() == '{';
}

bool is_one_of(std::string_view token, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) {
    return word.size() == token.size() && equal_ignoring_case(word, token);
  });
}

std::size_t token_length(std::string_view sql) {
  const char first = sql.front();
  if (first == '\'' || first == '"' || first == '`') {
    return std::min(sql.find(first, 1), sql.size() - 1) + 1;
  }
  if (first == '{') {
    const std::size_t end = sql.find_first_not_of("0123456789", 1);
    return end != std::string_view::npos && sql[end] == '}' ? end + 1 : 1;
  }
  if (is_word_character(first)) {
    return static_cast<std::size_t>(std::ranges::find_if_not(sql, is_word_character) - sql.begin());
  }
  return std::clamp<std::size_t>(sql.find_first_not_of(operator_signs), 1, sql.size());
}

std::vector<std::string_view> pattern_tokens(std::string_view sql) {
  std::vector<std::string_view> tokens;
  tokens.reserve(16);
  while (!(sql = trim(sql)).empty()) {
    tokens.push_back(sql.substr(0, token_length(sql)));
    sql.remove_prefix(tokens.back().size());
  }
  return tokens;
}

/// Any for what only separates; Atom for what is not an operator, or is one that binds tightest.
Precedence precedence_of_token(std::string_view token) {
  if (token.empty() || is_one_of(token, {"(", ")", ",", "CASE", "WHEN", "THEN", "ELSE", "END", "AS",
                                         "DISTINCT", "FROM", "FOR", "BY", "ORDER", "USING"})) {
    return Precedence::Any;
  }
  if (is_one_of(token, {"+", "-"})) return Precedence::Sum;
  if (is_one_of(token, {"*", "/", "%", "DIV"})) return Precedence::Product;
  if (is_one_of(token, {"OR"})) return Precedence::Or;
  if (is_one_of(token, {"AND"})) return Precedence::And;
  if (is_one_of(token, {"NOT"})) return Precedence::Not;
  if (is_one_of(token, {"=", "<>", "!=", "<", "<=", ">", ">=", "IS", "IN", "BETWEEN", "LIKE",
                        "ILIKE", "GLOB", "REGEXP", "RLIKE", "ESCAPE"})) {
    return Precedence::Comparison;
  }
  const bool is_operator = token != "::" && operator_signs.find(token[0]) != std::string_view::npos;
  return is_operator || is_one_of(token, {"COLLATE", "AT"}) ? Precedence::Other : Precedence::Atom;
}

Precedence needed_beside(std::string_view token, bool operand_follows) {
  // PostgreSQL takes no COLLATE in the lower bound.
  if (operand_follows && is_one_of(token, {"BETWEEN"})) return Precedence::Sum;
  const Precedence own = precedence_of_token(token);
  switch (own) {
    case Precedence::Comparison: return Precedence::Other;
    case Precedence::Other: return Precedence::Atom;
    case Precedence::Sum: return operand_follows ? Precedence::Product : own;
    // Not Sign: Transact-SQL reads a / -b * c as a / -(b * c).
    case Precedence::Product: return operand_follows ? Precedence::Atom : own;
    default: return own;
  }
}

}  // namespace

Pattern read_pattern(std::string_view sql) {
  const std::vector<std::string_view> tokens = pattern_tokens(sql);
  const auto token_at = [&](std::size_t i) { return i < tokens.size() ? tokens[i] : ""; };
  const auto is_prefix = [&](std::size_t i) {
    const std::string_view previous = token_at(i - 1);
    return is_one_of(token_at(i), {"-", "+"}) && !is_one_of(previous, {")", "END"}) &&
           precedence_of_token(previous) != Precedence::Atom;
  };

  Pattern pattern;
  const char* copied = sql.data();
  std::size_t depth = 0;
  std::size_t cases = 0;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const std::string_view token = tokens[i];
    if (is_slot(token)) {
      Pattern::Slot slot{.before = {copied, token.data()}, .cases = cases};
      std::from_chars(token.data() + 1, token.data() + token.size(), slot.operand);
      slot.needs = is_prefix(i - 1) ? Precedence::Atom
                                    : std::max(needed_beside(token_at(i - 1), true),
                                               needed_beside(token_at(i + 1), false));
      slot.pending = 4 * depth + cases + (i == 0 || tokens[i - 1] == "(" ? 0 : 2);
      pattern.slots.push_back(slot);
      copied = token.data() + token.size();
    } else if (is_one_of(token, {"(", "CASE"})) {
      ++depth;
      cases += token == "(" ? 0 : 1;
    } else if (depth > 0 && is_one_of(token, {")", "END"})) {
      --depth;
      cases -= token == ")" || cases == 0 ? 0 : 1;
    } else if (depth == 0) {
      pattern.precedence = std::min(pattern.precedence,
                                    is_prefix(i) ? Precedence::Sign : precedence_of_token(token));
    }
  }
  pattern.after = {copied, sql.data() + sql.size()};
  // A bare operand holds together only as well as whatever fills it.
  if (tokens.size() == 1 && !pattern.slots.empty()) pattern.slots[0].needs = Precedence::Atom;
  return pattern;
}

}  // namespace adql
