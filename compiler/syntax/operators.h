#pragma once

#include <string_view>

#include "adql/compiler/syntax/parse.h"

namespace adql {

/// How tightly a Kind::Binary operator binds, from 1 for the loosest. All group from the left.
constexpr int binary_precedence(std::string_view op) {
  if (op == "*" || op == "/" || op == "%") return 7;
  if (op == "+" || op == "-") return 6;
  if (op == "<<" || op == ">>") return 5;
  if (op == "&") return 4;
  if (op == "^") return 3;
  return op == "|" ? 2 : 1;
}

constexpr int predicate_precedence = 4;
constexpr int value_precedence = predicate_precedence + 1;
constexpr int signed_precedence = predicate_precedence + binary_precedence("*") + 1;

/// How tightly any node holds together; a looser one needs brackets to be its operand.
inline int precedence(const Node& node) {
  if (node.kind == Kind::Or) return 1;
  if (node.kind == Kind::And) return 2;
  if (node.kind == Kind::Not) return 3;
  if (node.kind >= Kind::Comparison && node.kind <= Kind::Exists) return predicate_precedence;
  if (node.kind == Kind::Binary) return predicate_precedence + binary_precedence(node.text);
  return signed_precedence;
}

/// `a JOIN b`, with no condition.
inline bool is_bare_join(const Node& join) {
  return join.text == "inner" && !join.has(Flag::Natural) && join.children.size() == 2;
}

}  // namespace adql
