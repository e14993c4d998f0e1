// Common subexpression elimination. The subquery is an optimisation barrier.
//
//   SELECT f(x, x) FROM t  ->  SELECT f(v1, v1) FROM (SELECT x AS v1 FROM t)
//
// Templates and lowerings use an operand as often as they like. This keeps the SQL from growing
// exponentially, and RAND from being drawn twice. subexpression_plan.h chooses what to compute
// once.

#include <algorithm>
#include <optional>

#include "dialects/parser_budget.h"
#include "dialects/rewrites/reshape.h"
#include "dialects/rewrites/rewrites.h"
#include "dialects/rewrites/subexpression_plan.h"

namespace adql::bound {
namespace {

// Sizes are in nodes.
constexpr std::uint64_t always_small = 20;
/// Where a subquery could keep the engine from using an index, up to this much is repeated.
constexpr std::uint64_t worth_repeating = 2'000;
/// Where no subquery can stand, up to this much is repeated.
constexpr std::uint64_t most_repeated = 200'000;

bool is_plain(const ExprPtr& expr) {
  return expr->size <= always_small && !expr->is_random;
}

/// Whether writing the expressions out in full will not do.
bool must_share(const Dialect& dialect, const Exprs& exprs) {
  if (std::ranges::all_of(exprs, is_plain)) return false;
  const SubexpressionPlan plan(dialect, exprs, {}, !dialect.random_in_any_clause);
  const auto is_huge = [](const ExprPtr& e) { return e->size > worth_repeating; };
  return plan.saves_a_draw() || plan.saves_depth() ||
         (!plan.empty() && std::ranges::any_of(exprs, is_huge));
}

std::size_t nullif_depth(const Expr& expr) {
  std::size_t below = 0;
  for (const ExprPtr& operand : expr.args) below = std::max(below, nullif_depth(*operand));
  return below + (holds_nullif(expr) ? 1 : 0);
}

/// A condition that an engine may use to look up or join rows, if it can see the tables.
bool may_drive_a_join(const ExprPtr& condition) {
  const auto is_column = [](const ExprPtr& operand) { return operand->op == Op::Column; };
  return condition->has_subquery || condition->op == Op::Equal || condition->op == Op::Between ||
         std::ranges::any_of(condition->args, is_column);
}

/// The operands of an AND, leaving whole the groups that long_chains.cpp made.
Exprs top_conjuncts(const ExprPtr& condition) {
  return !condition ? Exprs{} : condition->op == Op::And ? condition->args : Exprs{condition};
}

ExprPtr conjunction(Exprs conditions) {
  if (conditions.size() < 2) return conditions.empty() ? nullptr : conditions.front();
  return operation(Op::And, Type::Condition, std::move(conditions));
}

class SubexpressionEliminator {
 public:
  explicit SubexpressionEliminator(Rewriting& rewriting)
      : rewriting_(rewriting), dialect_(rewriting.dialect), program_(rewriting.program) {}

  QueryPtr block(const QueryPtr& given) {
    Query query = *given;
    Exprs conditions = top_conjuncts(query.where);
    query.from = join_conditions(*given, query.from, &conditions);
    // An engine joins a correlated subquery to the query around it only if it has no barriers.
    const bool correlated = given != program_.result && is_correlated(given);
    Exprs filters;
    Exprs left_alone;
    for (ExprPtr& condition : conditions) {
      if (correlated && is_lookup(condition)) {
        left_alone.push_back(condition = as_lookup(condition));
        continue;
      }
      const bool wary = correlated || may_drive_a_join(condition);
      const bool planned = !wary || condition->is_random || must_share(dialect_, {condition});
      (planned ? filters : left_alone).push_back(condition);
    }
    query.where = conjunction(conditions);
    const Exprs outputs = computed_outputs(query);
    SubexpressionPlan plan(dialect_, filters, outputs, draws_outside_items(query));
    const auto is_needed = [&] {
      return plan.saves_a_draw() || must_share(dialect_, filters) || must_share(dialect_, outputs);
    };
    if (plan.empty() || (correlated && !is_needed())) return make(std::move(query));

    if (shares_after_grouping(plan, query)) {
      Query outer = split_grouping(program_, query);
      outer.from = with_query(outer.from, block(outer.from->query));
      return block(make(std::move(outer)));
    }
    if (!has_wildcard(rewriting_.program, query)) {
      QueryPtr result = make(layered(query, plan, filters, left_alone));
      if (dialect_.correlated_derived_tables || !correlated || free_columns(result->from).empty()) {
        return result;
      }
    }
    return without_layers(query, plan);
  }

 private:
  bool draws_outside_items(const Query& query) const {
    if (dialect_.random_in_any_clause) return false;
    Query rest = query;
    rest.items.clear();
    return std::ranges::any_of(expressions_of(rest), &Expr::is_random);
  }

  /// A sort key that is also an item is printed as the item's name.
  static Exprs computed_outputs(const Query& query) {
    Exprs outputs;
    for (const Item& item : query.items) outputs.push_back(item.expr);
    for (const SortKey& key : query.order_by) {
      if (!contains(outputs, key.expr)) outputs.push_back(key.expr);
    }
    outputs.insert(outputs.end(), query.group_by.begin(), query.group_by.end());
    if (query.having) outputs.push_back(query.having);
    return outputs;
  }

  static bool shares_after_grouping(const SubexpressionPlan& plan, const Query& query) {
    bool found = false;
    for (const ExprPtr& output : is_grouped(query) ? outputs_of(query) : Exprs{}) {
      visit(output, [&](const ExprPtr& node) {
        if (contains(query.group_by, node)) return false;
        found |= plan.is_shared(node);
        return node->op != Op::Aggregate;
      });
    }
    return found;
  }

  /// Moves to `where`, if that is given, the join conditions that need layers and may move.
  RelationPtr join_conditions(const Query& query, const RelationPtr& relation, Exprs* where) {
    if (!relation || relation->kind != Relation::Kind::Join) return relation;
    Relation join = *relation;
    const bool inner = join.join == JoinKind::Inner;
    join.left =
        join_conditions(query, join.left, inner || join.join == JoinKind::Left ? where : nullptr);
    join.right =
        join_conditions(query, join.right, inner || join.join == JoinKind::Right ? where : nullptr);
    Exprs kept;
    for (const ExprPtr& condition : top_conjuncts(join.on)) {
      const bool stays_whole = !inner && !dialect_.subqueries_in_outer_joins &&
                               !condition->is_random && condition->size <= most_repeated;
      const bool must_move = must_share(dialect_, {condition});
      const bool can_enclose_itself =
          dialect_.subqueries_in_outer_joins && dialect_.correlated_derived_tables;
      if (must_move && !can_enclose_itself && (!inner || where == nullptr)) {
        if (ExprPtr test = computed_by_a_side(query, join, condition)) {
          kept.push_back(std::move(test));
          continue;
        }
      }
      if (stays_whole || !must_move) {
        kept.push_back(condition);
      } else if (is_lookup(condition)) {
        kept.push_back(as_lookup(condition));
      } else if (inner && where != nullptr) {
        where->push_back(condition);
      } else if (SubexpressionPlan(dialect_, {condition}, {}, !dialect_.random_in_any_clause)
                     .saves_a_draw()) {
        rewriting_.cannot_express(condition->range, "this use of RAND in an outer join's condition",
                                  "select the random number in a subquery");
      } else {
        kept.push_back(self_contained(condition));
      }
    }
    join.on = conjunction(std::move(kept));
    return make(std::move(join));
  }

  /// A condition on one side of a join can have its layers there. Null for any other.
  ExprPtr computed_by_a_side(const Query& query, Relation& join, const ExprPtr& condition) {
    const ColumnSet needed = free_columns(condition);
    RelationPtr& side = is_within(needed, columns_in(join.right)) ? join.right : join.left;
    if (condition->is_random || !is_within(needed, columns_in(side)) || !join.columns.empty() ||
        !free_columns(side).empty()) {
      return nullptr;
    }
    ColumnSet used = used_columns(query);
    used.insert(tests_.begin(), tests_.end());
    const std::optional<ColumnIds> columns = columns_in_use(program_, side, used);
    if (!columns) return nullptr;
    ExprPtr test = computed_by(program_, side, *columns, condition);
    tests_.insert(side->columns.back());
    side = with_query(side, block(side->query));
    return test;
  }

  /// A test of a key, which would make its join try all pairs if it were moved above a barrier.
  bool is_lookup(const ExprPtr& condition) const {
    const Op op = condition->op;
    return (op == Op::Equal || op == Op::Between || op == Op::Sql) && !condition->is_random &&
           !condition->args.empty() && condition->args[0]->has_column &&
           condition->args[0]->size <= always_small &&
           (dialect_.correlated_derived_tables || condition->size <= most_repeated);
  }

  ExprPtr as_lookup(const ExprPtr& condition) {
    Exprs operands = condition->args;
    for (ExprPtr& operand : operands) operand = self_contained(operand);
    return with_args(condition, std::move(operands));
  }

  /// The value as a subquery of its own, inside which layers can stand; failing that, in full.
  ExprPtr self_contained(const ExprPtr& value) {
    if (!must_share(dialect_, {value})) return value;
    if (dialect_.correlated_derived_tables && !value->is_random && !value->has_aggregate) {
      const bool condition = value->type == Type::Condition;
      const Query query{.items = {{condition ? choose(value, integer(1)) : value, "value"}}};
      SubexpressionPlan plan(dialect_, {}, {query.items[0].expr}, false,
                             ParserBudget::for_added_subquery());
      const ExprPtr result = scalar(make(layered(query, plan, {}, {})));
      return condition ? compare(Op::Equal, result, integer(1)) : result;
    }
    if (value->size <= most_repeated && nullif_depth(*value) <= 2 * deepest_nullif) return value;
    rewriting_.cannot_express(value->range, "so deeply nested an expression in this place",
                              "compute a part of it in a subquery in FROM");
  }

  QueryPtr without_layers(Query query, const SubexpressionPlan& plan) {
    if (plan.saves_a_draw()) {
      rewriting_.require_known_columns(query, "to draw RAND only once");
      rewriting_.cannot_express(query.range, "this use of RAND in a correlated subquery");
    }
    Exprs conditions = top_conjuncts(query.where);
    for (ExprPtr& condition : conditions) {
      if (!is_lookup(condition)) condition = self_contained(condition);
    }
    query.where = conjunction(std::move(conditions));
    replace_in_outputs(query, [&](const ExprPtr& output) { return self_contained(output); });
    return make(std::move(query));
  }

  Query layered(Query query, SubexpressionPlan& plan, const Exprs& filters,
                const Exprs& left_alone) {
    // layers[i] holds what is computed from the columns of level i; the last is the query itself.
    std::vector<Query> layers(1);
    std::vector<ColumnIds> computed(1);
    for (const SubexpressionPlan::Step& step : plan.steps(program_)) {
      layers.resize(std::max(layers.size(), step.level + 1));
      computed.resize(layers.size());
      layers[step.level - 1].items.push_back({step.value, program_.info(step.column).column.name});
      computed[step.level - 1].push_back(step.column);
    }
    const ColumnSet own = columns_in(query.from);
    std::vector<Exprs> conditions(layers.size());
    const auto place = [&](const ExprPtr& given, const SubexpressionPlan::Placed& condition) {
      const bool outermost =
          !dialect_.correlated_derived_tables && !is_within(free_columns(given), own);
      conditions[outermost ? layers.size() - 1 : condition.level].push_back(condition.expr);
    };
    for (const ExprPtr& condition : left_alone) place(condition, {condition});
    for (const ExprPtr& condition : filters) place(condition, plan.placed(condition));

    RelationPtr from = std::exchange(query.from, nullptr);
    replace_in_outputs(query, [&](const ExprPtr& output) { return plan.placed(output).expr; });
    for (ExprPtr& key : query.group_by) key = plan.placed(key).expr;
    layers.back() = std::move(query);
    for (std::size_t i = 0; i < layers.size(); ++i) layers[i].where = conjunction(conditions[i]);
    limit_early(layers);
    return stacked(std::move(from), std::move(layers), computed);
  }

  /// An engine computes all of a subquery behind a barrier, even if one row is wanted.
  static void limit_early(std::vector<Query>& layers) {
    Query& top = layers.back();
    if (!top.order_by.empty() || top.distinct || is_grouped(top)) return;
    std::size_t first = layers.size() - 1;
    while (first > 0 && !layers[first].where) --first;
    if (!is_limited(top) || std::ranges::any_of(layers, has_windows)) return;
    std::swap(layers[first].limit, top.limit);
    std::swap(layers[first].offset, top.offset);
  }

  /// Makes each layer the FROM of the next, passing up the columns that are still needed.
  Query stacked(RelationPtr from, std::vector<Query> layers,
                const std::vector<ColumnIds>& computed) const {
    pool::map<ColumnId, std::size_t> last_use;
    for (std::size_t i = 0; i < layers.size(); ++i) {
      for (const ColumnId id : used_columns(layers[i])) last_use[id] = i;
    }
    for (std::size_t i = 0; i + 1 < layers.size(); ++i) {
      Relation layer{.kind = Relation::Kind::Subquery, .alias = "s" + std::to_string(i + 1)};
      for (const ColumnId id : provided_columns(from)) {
        if (last_use[id] > i) layer.columns.push_back(id);
      }
      const Items passed = select_columns(program_, nullptr, layer.columns).items;
      layers[i].items.insert(layers[i].items.begin(), passed.begin(), passed.end());
      layer.columns.insert(layer.columns.end(), computed[i].begin(), computed[i].end());
      layers[i].from = std::move(from);
      layers[i].is_barrier = true;
      layer.query = make(std::move(layers[i]));
      from = make(std::move(layer));
    }
    layers.back().from = std::move(from);
    return std::move(layers.back());
  }

  Rewriting& rewriting_;
  const Dialect& dialect_;
  Program& program_;
  ColumnSet tests_;  ///< The columns that computed_by_a_side() has added.
};

}  // namespace

QueryPtr common_subexpressions(Rewriting& rewriting, const QueryPtr& query) {
  if (std::ranges::all_of(expressions_of(*query), is_plain)) return query;
  return SubexpressionEliminator(rewriting).block(query);
}

}  // namespace adql::bound
