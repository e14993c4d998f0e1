#include "dialects/rewrites/subexpression_plan.h"

#include <algorithm>
#include <utility>

#include "dialects/parser_budget.h"

namespace adql::bound {
namespace {

// Sizes are in nodes. Below these, repeating a value is clearer and faster than a subquery.
constexpr std::uint64_t smallest_shared = 6;
constexpr std::uint64_t least_saving = 80;
constexpr std::uint64_t subquery_surcharge = 100;
constexpr std::uint64_t largest_guard = 200;
constexpr std::size_t most_guards = 32;
constexpr std::size_t cases_in_a_template = 3;

bool is_atom(const Expr& expr) {
  return expr.op == Op::Literal || expr.op == Op::Column;
}

/// Some engines expand these into forms that compute an operand twice.
bool may_repeat_operands(const Expr& expr) {
  return expr.op == Op::Between || expr.op == Op::InList || holds_nullif(expr) ||
         (expr.sql() != nullptr && expr.sql()->has_coalesce);
}

SqlText::Slot slot_of(const Expr& expr, std::size_t operand) {
  if (expr.op == Op::Case) return {.pending = 6, .cases = 1};
  if (expr.op == Op::InList || expr.op == Op::Between) return {.pending = 6};
  if (operand > 0 || expr.args.size() == 1) return {.pending = 3};
  // On the left, only a bracket is pending, and a chain of sums or of products needs none.
  const auto is_sum = [](Op op) { return op == Op::Add || op == Op::Subtract; };
  const Op first = expr.args[0]->op;
  return {.pending = is_sum(expr.op) || (expr.op <= Op::Divide && !is_sum(first)) ? 0U : 1U};
}

}  // namespace

bool holds_nullif(const Expr& expr) {
  return expr.sql() != nullptr && expr.sql()->has_nullif;
}

SubexpressionPlan::SubexpressionPlan(const Dialect& dialect, const Exprs& filters,
                                     const Exprs& outputs, bool every_random,
                                     std::size_t pending_around)
    : dialect_(dialect), pending_around_(pending_around) {
  for (const Exprs* roots : {&filters, &outputs}) {
    for (const ExprPtr& root : *roots) {
      if (Node* node = add(root, roots == &filters)) ++node->roots;
    }
  }
  std::for_each(nodes_.rbegin(), nodes_.rend(), [&](const Node& node) { pass_down(node); });
  for (Node& node : nodes_) decide(node, every_random);
}

SubexpressionPlan::Node* SubexpressionPlan::add(const ExprPtr& expr, bool in_filter) {
  if (is_atom(*expr)) return nullptr;
  if (Node* known = find(expr)) {
    if (known->expr != expr) twins_.emplace(expr.get(), known);
    return known;
  }
  pool::vector<Node*> operands;
  operands.reserve(expr->args.size());
  const bool is_whole = expr->function().traits().has_lambda;
  for (const ExprPtr& arg : expr->args)
    operands.push_back(is_whole ? nullptr : add(arg, in_filter));
  nodes_.push_back({.expr = expr, .operands = std::move(operands), .in_filter = in_filter});
  return by_hash_.emplace(expr->hash, &nodes_.back())->second;
}

SubexpressionPlan::Node* SubexpressionPlan::find(const ExprPtr& expr) const {
  if (is_atom(*expr)) return nullptr;
  const auto [first, last] = by_hash_.equal_range(expr->hash);
  if (first == last) return nullptr;
  if (const auto twin = twins_.find(expr.get()); twin != twins_.end()) return twin->second;
  const auto found =
      std::find_if(first, last, [&](const auto& entry) { return equal(entry.second->expr, expr); });
  return found == last ? nullptr : found->second;
}

bool SubexpressionPlan::is_shared(const ExprPtr& expr) const {
  const Node* node = find(expr);
  return node != nullptr && node->shared;
}

bool SubexpressionPlan::can_share(const Expr& expr) const {
  return expr.type != Type::Condition || dialect_.conditions_are_values;
}

/// Two separate CASEs may also make the same test, as two calls of one function do.
std::size_t SubexpressionPlan::common_guard(std::size_t a, std::size_t b) {
  pool::vector<Guard> over_a;
  pool::vector<Guard> over_b;
  while (a != b) {
    const bool a_is_deeper = guards_[a].depth > guards_[b].depth;
    std::size_t& deeper = a_is_deeper ? a : b;
    pool::vector<Guard>& passed = a_is_deeper ? over_a : over_b;
    if (passed.size() < most_guards) passed.push_back(guards_[deeper]);
    deeper = guards_[deeper].parent;
  }
  std::for_each(over_a.rbegin(), over_a.rend(), [&](const Guard& guard) {
    const auto is_same = [&](const Guard& other) {
      return other.wanted == guard.wanted && equal(other.condition, guard.condition);
    };
    if (std::ranges::none_of(over_b, is_same)) return;
    guards_.push_back({a, guards_[a].depth + 1, guard.condition, guard.wanted});
    a = guards_.size() - 1;
  });
  return a;
}

void SubexpressionPlan::pass_down(const Node& node) {
  const Expr& expr = *node.expr;
  const std::uint64_t prints =
      can_share(expr) ? 1 : std::min<std::uint64_t>(node.uses + node.roots, 1U << 20U);
  // An aggregate or a window reads every row, whatever CASE stands around it.
  const bool is_window = expr.sql() != nullptr && expr.sql()->has_window;
  std::size_t reached = expr.op == Op::Aggregate || is_window ? 0 : node.guard;
  for (std::size_t i = 0; i < expr.args.size(); ++i) {
    std::size_t guard = reached;
    if (expr.op == Op::Case && i % 2 == 1) {
      const std::size_t depth = guards_[reached].depth + 1;
      guards_.push_back({reached, depth, expr.args[i - 1], true});
      guards_.push_back({reached, depth, expr.args[i - 1], false});
      reached = guards_.size() - 1;
      guard = reached - 1;
    }
    Node* operand = node.operands[i];
    if (operand == nullptr) continue;
    operand->guard =
        operand->uses + operand->roots == 0 ? guard : common_guard(operand->guard, guard);
    operand->uses += prints * (operand->expr->is_random && may_repeat_operands(expr) ? 2 : 1);
  }
}

SubexpressionPlan::Weight SubexpressionPlan::weigh(const Node& node) {
  const Expr& expr = *node.expr;
  Weight whole{.random = expr.op == Op::Random};
  if (expr.query()) {
    whole = {.size = expr.query()->size + subquery_surcharge, .random = expr.query()->is_random};
    if (expr.op == Op::Subquery) whole.pending = ParserBudget::for_subquery();
  }
  // Engines with a limit on CASE turn NULLIF into one, which names its operand twice.
  const std::size_t hidden_cases = holds_nullif(expr) ? 1 : 0;
  const SqlText* text = expr.sql();
  const bool is_chain = dialect_.nests_chains && (expr.op == Op::And || expr.op == Op::Or ||
                                                  (text != nullptr && text->is_concatenation));
  for (std::size_t i = 0; i < expr.args.size(); ++i) {
    const Node* operand = node.operands[i];
    const Weight part = operand == nullptr || operand->shared ? Weight{} : operand->weight;
    const SqlText::Slot slot = text != nullptr ? text->slots[i] : slot_of(expr, i);
    whole.size += part.size;
    whole.random |= part.random;
    const std::size_t bracket = part.height > 0 && slot.needs == Precedence::Atom ? 1 : 0;
    whole.pending = std::max(whole.pending, part.pending + std::max(slot.pending, bracket));
    whole.cases = std::max(whole.cases, part.cases + slot.cases + hidden_cases);
    whole.height = std::max(whole.height, part.height + (is_chain ? expr.args.size() - i : 1));
    whole.nullifs = std::max(whole.nullifs, part.nullifs + hidden_cases);
  }
  return whole;
}

bool SubexpressionPlan::is_too_deep(const Weight& weight) const {
  if (weight.nullifs >= deepest_nullif) return true;
  if (dialect_.case_depth > 0 && weight.cases + cases_in_a_template > dialect_.case_depth)
    return true;
  return weight.pending + pending_around_ > ParserBudget(dialect_).for_expression() ||
         (dialect_.tallest_expression > 0 && weight.height > dialect_.tallest_expression);
}

void SubexpressionPlan::decide(Node& node, bool every_random) {
  const Weight weight = node.weight = weigh(node);
  if (!can_share(*node.expr)) return;
  const bool draws_twice = weight.random && (node.uses + node.roots > 1 ||
                                             (every_random && node.expr->op == Op::Random));
  const bool too_deep = node.uses > 0 && is_too_deep(weight);
  const bool too_long = node.uses > 1 && weight.size >= smallest_shared &&
                        weight.size * (node.uses - 1) >= least_saving;
  node.shared = draws_twice || too_deep || too_long;
  shares_ |= node.shared;
  saves_a_draw_ |= draws_twice;
  saves_depth_ |= too_deep;
}

SubexpressionPlan::Placed SubexpressionPlan::placed(const ExprPtr& expr) const {
  const Node* node = find(expr);
  return node != nullptr ? node->placed : Placed{expr};
}

/// Computed for rows on which its CASE would not have reached it, a value could raise an error.
SubexpressionPlan::Placed SubexpressionPlan::guarded(const Node& node, Placed value) const {
  Exprs branches{value.expr};  // From the last to the first.
  for (std::size_t g = node.guard; g != 0 && branches.size() < 2 * most_guards;
       g = guards_[g].parent) {
    const Node* test = find(guards_[g].condition);
    if (test == nullptr ||
        (!test->shared && (test->weight.random || test->weight.size > largest_guard))) {
      continue;
    }
    value.level = std::max(value.level, test->placed.level);
    const ExprPtr& holds = test->placed.expr;
    if (guards_[g].wanted && branches.size() == 1) {
      branches.push_back(holds);
      continue;
    }
    branches.push_back(null(Type::Null));
    branches.push_back(guards_[g].wanted
                           ? compare(Op::Equal, choose(holds, integer(1), integer(0)), integer(0))
                           : holds);
  }
  if (branches.size() > 1) {
    value.expr = operation(Op::Case, node.expr->type, {branches.rbegin(), branches.rend()});
  }
  return value;
}

std::vector<SubexpressionPlan::Step> SubexpressionPlan::steps(Program& program) {
  std::vector<Step> steps;
  std::size_t filtered = 0;  // The level after which all the filters can be applied.
  for (Node& node : nodes_) {
    Exprs operands;
    for (std::size_t i = 0; i < node.operands.size(); ++i) {
      Placed operand = node.operands[i] ? node.operands[i]->placed : Placed{node.expr->args[i]};
      node.placed.level = std::max(node.placed.level, operand.level);
      operands.push_back(std::move(operand.expr));
    }
    node.placed.expr = with_args(node.expr, std::move(operands));
    if (!node.shared) continue;

    const Placed value = guarded(node, node.placed);
    const std::size_t level = std::max(value.level, node.in_filter ? 0 : filtered) + 1;
    if (node.in_filter) filtered = std::max(filtered, level);
    const ColumnId id = program.add_column("v" + std::to_string(steps.size() + 1), node.expr->type);
    steps.push_back({value.expr, id, level});
    node.placed = {column(program, id), level};
  }
  return steps;
}

}  // namespace adql::bound
