#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "dialects/rewrites/rewriting.h"

namespace adql::bound {

/// It is SQL with a NULLIF, whose operand MariaDB and others compute twice.
bool holds_nullif(const Expr& expr);
/// So NULLIFs inside one another take exponential time, in which MariaDB cannot be stopped.
constexpr std::size_t deepest_nullif = 8;

/// Finds the parts of some expressions that should be computed once, ahead of the rest: those that
/// would be printed twice and are random or large, and those that nest too deeply for the engine.
class SubexpressionPlan {
 public:
  /// A value to compute in the subquery that is `level` up from the tables, counting from 1.
  struct Step {
    ExprPtr value;
    ColumnId column;
    std::size_t level;
  };
  /// An expression in terms of the steps, which can stand anywhere above `level`.
  struct Placed {
    ExprPtr expr;
    std::size_t level = 0;
  };

  /// The `filters` choose the rows for which the `outputs` are computed. `pending_around` is how
  /// much more than usual of the parser's stack is taken where they stand.
  SubexpressionPlan(const Dialect& dialect, const Exprs& filters, const Exprs& outputs,
                    bool every_random = false, std::size_t pending_around = 0);

  bool empty() const { return !shares_; }
  /// Without the plan, a random number would be drawn twice.
  bool saves_a_draw() const { return saves_a_draw_; }
  bool saves_depth() const { return saves_depth_; }
  bool is_shared(const ExprPtr& expr) const;

  /// Gives each shared value a column. After this, placed() may be called.
  std::vector<Step> steps(Program& program);
  Placed placed(const ExprPtr& expr) const;

 private:
  /// A CASE reaches an operand only if `condition` is true, or only if it is not.
  struct Guard {
    std::size_t parent = 0;
    std::size_t depth = 0;
    ExprPtr condition;
    bool wanted = true;
  };

  /// What a value adds to any expression that it is printed in.
  struct Weight {
    std::uint64_t size = 1;
    bool random = false;
    std::size_t pending = 0;
    std::size_t cases = 0;
    std::size_t nullifs = 0;
    std::size_t height = 0;
  };

  struct Node {
    ExprPtr expr;
    pool::vector<Node*> operands;  ///< Null for a literal or a column.
    std::uint64_t uses = 0;        ///< As an operand.
    std::uint64_t roots = 0;       ///< As a whole expression.
    std::size_t guard = 0;         ///< What holds at every use.
    Weight weight;
    bool shared = false;
    Placed placed;
    bool in_filter = false;
  };

  Node* add(const ExprPtr& expr, bool in_filter);
  Node* find(const ExprPtr& expr) const;
  void pass_down(const Node& node);
  std::size_t common_guard(std::size_t a, std::size_t b);
  Weight weigh(const Node& node);
  bool can_share(const Expr& expr) const;
  bool is_too_deep(const Weight& weight) const;
  void decide(Node& node, bool every_random);
  Placed guarded(const Node& node, Placed value) const;

  const Dialect& dialect_;
  std::size_t pending_around_;
  pool::deque<Node> nodes_;  ///< Operands come first; equal expressions are one node.
  pool::unordered_multimap<std::size_t, Node*> by_hash_;
  pool::unordered_map<const Expr*, Node*> twins_;  ///< Those that equal an earlier expression.
  pool::vector<Guard> guards_{1};
  bool shares_ = false;
  bool saves_a_draw_ = false;
  bool saves_depth_ = false;
};

}  // namespace adql::bound
