#pragma once

#include <string_view>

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

}  // namespace adql
