#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace adql::bound {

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

/// An engine's SQL with a slot such as `{0}` for each operand. It is read once, closely enough to
/// tell which operands need brackets and what it costs the engine, so that no pass searches text.
struct SqlText {
  struct Slot {
    std::string_view before;  ///< The text since the last slot.
    std::string_view name;    ///< What stands between the braces.
    Precedence needs = Precedence::Any;
    std::size_t pending = 0;  ///< Roughly, how many tokens a parser holds when it gets here.
    std::size_t cases = 0;    ///< How many CASE expressions are open.
  };

  /// Braces inside quotes are text. Throws Error if one is never closed.
  explicit SqlText(std::string sql);
  SqlText(const SqlText&) = delete;  // The views point into `text`.
  SqlText& operator=(const SqlText&) = delete;

  std::string text;
  std::size_t hash = 0;
  std::vector<Slot> slots;
  std::string_view after;  ///< The text after the last slot.
  Precedence precedence = Precedence::Atom;
  bool is_bare_slot = false;
  bool is_concatenation = false;  ///< It is a chain of `||`.
  bool has_nullif = false;
  bool has_coalesce = false;
  bool has_window = false;
};

using SqlTextPtr = std::shared_ptr<const SqlText>;

}  // namespace adql::bound
