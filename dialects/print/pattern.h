#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace adql {

/// How tightly a piece of SQL holds together, loosest first.
enum class Precedence : std::uint8_t {
  Any,
  Or,
  And,
  Not,
  Comparison,
  Other,  ///< ||, COLLATE and the bit operators, which engines rank differently.
  Sum,
  Product,
  Sign,
  Atom,
};

/// SQL with {0}, {1}... in it, read closely enough to tell which operands need brackets.
struct Pattern {
  struct Slot {
    std::string_view before;  ///< The text since the last slot.
    std::size_t operand = 0;
    Precedence needs = Precedence::Any;
    std::size_t pending = 0;  ///< Roughly, how many tokens a parser holds when it gets here.
    std::size_t cases = 0;    ///< How many CASE expressions are open.
  };
  std::vector<Slot> slots;
  std::string_view after;
  Precedence precedence = Precedence::Atom;
};

/// The result points into `sql`. Braces inside quotes are text.
Pattern read_pattern(std::string_view sql);

}  // namespace adql
