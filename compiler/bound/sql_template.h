#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compiler/bound/tree.h"

namespace adql::bound {

/// The SQL for a call, in the notation that dialects/dialect.h describes.
class SqlTemplate {
 public:
  /// Throws Error if it is malformed.
  explicit SqlTemplate(std::string source);

  /// The same, from those that this thread has read lately. It lasts until the next such call.
  static const SqlTemplate& cached(const std::string& source);

  /// `call` as SQL, with a node for each step. Each slot gets an operand of its own, so that sizes
  /// count what will be printed. Throws Error if the call lacks an operand that a slot names.
  ExprPtr apply(const Expr& call) const;

  const std::string& source() const { return source_; }
  bool takes_distinct() const { return takes_distinct_; }
  bool takes_window() const { return source_.find("{over}") != std::string::npos; }
  bool has_steps() const { return usual_.size() > 1; }

 private:
  struct Operand {
    bool is_step = false;
    std::size_t index = 0;
  };
  struct Step {
    std::string name;  ///< Empty for the last, which gives the result.
    SqlTextPtr text;
    std::vector<Operand> operands;  ///< By slot.
  };
  using Steps = std::vector<Step>;

  Steps parse(std::size_t arguments, bool distinct) const;
  Step parse_step(std::string_view name, std::string_view sql, const Steps& earlier) const;
  [[noreturn]] void malformed(const std::string& what, SourceRange range = {}) const;

  std::string source_;
  bool takes_distinct_ = false;
  bool takes_all_ = false;  ///< It has `{*}`.
  Steps usual_;  ///< For a call with no DISTINCT and, if the count matters, two arguments.
};

}  // namespace adql::bound
