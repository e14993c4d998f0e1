// ADQL has no CASE. In a condition, each branch becomes an alternative:
//
//   x / CASE WHEN s > 0 THEN s END < 3  ->  s > 0 AND x / s < 3
//
// Elsewhere a choice can go only if the query's conditions decide which branch is taken.

#include <algorithm>
#include <optional>

#include "compiler/bound/fold_constants.h"
#include "dialects/plain_adql/plain_adql.h"

namespace adql::bound {
namespace {

/// Each choice can double the alternatives.
constexpr std::size_t most_alternatives = 2000;

/// NULL exactly if an operand is, at least inside its domain.
bool is_strict(const ExprPtr& expr) {
  if (expr->op == Op::Function)
    return is_strict(*expr) && expr->function().info().origin != Origin::Ivoa;
  return (expr->op >= Op::Add && expr->op <= Op::GreaterEqual) || expr->op == Op::Like ||
         expr->op == Op::ILike || (expr->op == Op::Cast && is_numeric(expr->args[0]->type)) ||
         (expr->op == Op::Sql && !expr->args.empty());
}

ExprPtr joined(Op op, const Exprs& conditions) {
  Exprs kept;
  for (const ExprPtr& condition : conditions) {
    for (const ExprPtr& part : condition->op == op ? condition->args : Exprs{condition}) {
      if (is_truth(part, op == Op::Or)) return part;
      if (part->op != Op::Literal && (kept.size() > 100 || !contains(kept, part)))
        kept.push_back(part);
    }
  }
  if (kept.empty()) return truth(op == Op::And);
  return op == Op::And ? all_of(kept) : any_of(kept);
}

/// The lesser or greater of doubles that are not NULL. It is exact whenever it is the first.
ExprPtr by_arithmetic(const ExprPtr& call) {
  Exprs operands = call->args;
  std::stable_partition(operands.begin(), operands.end(),
                        [](const ExprPtr& e) { return e->has_column; });
  ExprPtr best = operands.front();
  for (std::size_t i = 1; i < operands.size(); ++i) {
    const ExprPtr excess = call->function() == "least" ? best - operands[i] : operands[i] - best;
    const ExprPtr step = (excess + maths("abs", {excess})) / number(2);
    best = call->function() == "least" ? best - step : best + step;
  }
  return best;
}

class ChoiceRemover {
 public:
  ChoiceRemover(const Rewriting& rewriting, SourceRange range)
      : rewriting_(rewriting), range_(range) {}

  QueryPtr block(const QueryPtr& given) {
    Query query = *rewrite_block(given, [&](const ExprPtr& node) { return as_case(node); });
    if (service_has(rewriting_, "case")) return make(std::move(query));
    query.from = map_expressions(query.from, [&](const ExprPtr& part) {
      return part->type == Type::Condition ? filter(part) : part;  // BEST BY is a value.
    });
    if (query.where) query.where = filter(query.where);
    if (query.having) query.having = filter(query.having);

    known_ = conjuncts(query.where);
    learn_from(query.from);
    const auto simplify = [&](const ExprPtr& whole) { return simplified_output(whole); };
    replace_in_outputs(query, simplify);
    for (ExprPtr& key : query.group_by) key = simplify(key);
    return make(std::move(query));
  }

 private:
  ExprPtr as_case(const ExprPtr& expr) const {
    const Exprs& args = expr->args;
    if (expr->op == Op::Cast && args[0]->type == Type::Condition) {
      return operation(Op::Case, expr->type, {args[0], integer(1), negation(args[0]), integer(0)});
    }
    if (is_call(expr, "nullif")) {
      return choose(compare(Op::Equal, args[0], args[1]), null(Type::Null), args[0]);
    }
    const bool extreme = is_call(expr, "greatest") || is_call(expr, "least");
    if (extreme && expr->in_domain) return by_arithmetic(expr);
    if (!extreme && (!is_call(expr, "coalesce") || service_has(rewriting_, "coalesce")))
      return expr;
    ExprPtr best = args.front();
    for (std::size_t i = 1; i < args.size(); ++i) {
      const Op better = expr->function() == "least" ? Op::Less : Op::Greater;
      best = choose(any_of({is_null(best), extreme ? compare(better, args[i], best) : nullptr}),
                    args[i], best);
    }
    return best;
  }

  /// `condition` as it is, if ADQL has all that is in it.
  ExprPtr filter(const ExprPtr& condition) {
    const auto is_lacking = [](const ExprPtr& node) {
      return node->op == Op::Case || (node->type == Type::Condition && is_null_literal(node)) ||
             (node->op == Op::IsNull && node->args[0]->op != Op::Column);
    };
    return find_all({condition}, is_lacking).empty() ? condition : holds(condition, true);
  }

  /// True just where `condition` is `wanted`; elsewhere false or NULL.
  ExprPtr holds(const ExprPtr& condition, bool wanted) {
    if (++steps_ > most_alternatives + condition->args.size()) {
      rewriting_.cannot_express(range_, "so many choices in one condition");
    }
    if (condition->op == Op::Literal) return truth(is_truth(condition, wanted));
    if (condition->op == Op::Not) return holds(condition->args[0], !wanted);
    if (condition->op == Op::And || condition->op == Op::Or) {
      Exprs parts;
      for (const ExprPtr& part : condition->args) parts.push_back(holds(part, wanted));
      return joined((condition->op == Op::And) == wanted ? Op::And : Op::Or, parts);
    }
    const auto is_choice = [](const ExprPtr& node) {
      return node->op == Op::Case || node->op == Op::Aggregate;
    };
    for (const ExprPtr& choice : find_all({condition}, is_choice)) {
      if (choice->op == Op::Case) return by_branches(condition, choice, wanted);
    }
    if (condition->op == Op::IsNull) return is_missing(condition->args[0], wanted);
    return wanted ? condition : negation(condition);
  }

  ExprPtr by_branches(const ExprPtr& test, const ExprPtr& choice, bool wanted) {
    const auto with = [&](const ExprPtr& value) {
      const ExprPtr changed =
          replace(test, [&](const ExprPtr& node) { return equal(node, choice) ? value : nullptr; });
      return holds(simplified(changed), wanted);
    };
    const Exprs& args = choice->args;
    ExprPtr rest = with(args.size() % 2 == 1 ? args.back() : null(choice->type));
    for (std::size_t i = args.size() / 2; i-- > 0;) {
      const ExprPtr& condition = args[2 * i];
      const ExprPtr then = with(args[2 * i + 1]);
      const auto both = [](const ExprPtr& result, const auto& path) {
        return is_truth(result, false) ? result : joined(Op::And, {path(), result});
      };
      rest = joined(Op::Or, {both(then, [&] { return holds(condition, true); }),
                             both(rest, [&] { return fails(condition); })});
    }
    return rest;
  }

  /// True just where `condition` is false or NULL.
  ExprPtr fails(const ExprPtr& condition) {
    Exprs parts;
    if (condition->op == Op::And || condition->op == Op::Or) {
      for (const ExprPtr& part : condition->args) parts.push_back(fails(part));
      return joined(condition->op == Op::And ? Op::Or : Op::And, parts);
    }
    const ExprPtr test = condition->op == Op::Not ? condition->args[0] : condition;
    parts.push_back(holds(condition, false));
    if (test->op == Op::IsNull || test->op == Op::Exists) return parts.front();
    const auto is_constant_value = [](const ExprPtr& e) {
      return e->op == Op::Literal && !is_null_literal(e);
    };
    const bool on_constants =
        (test->op == Op::Between || test->op == Op::InList) &&
        std::all_of(test->args.begin() + 1, test->args.end(), is_constant_value);
    if (!is_strict(test) && !on_constants)
      rewriting_.cannot_express(range_, "the ELSE of this CASE");
    for (const ExprPtr& operand : test->args) parts.push_back(holds(is_null(operand), true));
    return joined(Op::Or, parts);
  }

  /// IS NULL takes only a column.
  ExprPtr is_missing(const ExprPtr& value, bool wanted) {
    if (value->op == Op::Literal) return truth(is_null_literal(value) == wanted);
    if (value->op == Op::Column) return wanted ? is_null(value) : negation(is_null(value));
    const bool total = value->in_domain || (value->op != Op::Divide && value->op != Op::Function);
    const bool coalesced = is_call(value, "coalesce");
    if (coalesced || (is_strict(value) && total)) {
      Exprs parts;
      for (const ExprPtr& operand : value->args) parts.push_back(is_missing(operand, wanted));
      return joined(wanted == coalesced ? Op::And : Op::Or, parts);
    }
    if (wanted) rewriting_.cannot_express(range_, "IS NULL of anything but a column");
    return compare(Op::Equal, value, value);
  }

  static ExprPtr simplified(const ExprPtr& expr) {
    return fold(rewrite(expr, [](const ExprPtr& node) {
      return is_strict(node) && std::ranges::any_of(node->args, is_null_literal) ? null(node->type)
                                                                                 : node;
    }));
  }

  void learn_from(const RelationPtr& from) {
    if (!from || from->kind != Relation::Kind::Join) return;
    if (from->join == JoinKind::Inner) {
      for (const ExprPtr& test : conjuncts(from->on)) known_.push_back(test);
      learn_from(from->right);
    } else if (from->join == JoinKind::Left) {
      left_joins_.push_back(from);
    }
    if (from->join == JoinKind::Inner || from->join == JoinKind::Left) learn_from(from->left);
  }

  /// Whether `value` is NULL wherever one of the columns is.
  static bool needs_any(const ExprPtr& value, const ColumnSet& columns) {
    const auto stops = [](const ExprPtr& node) {
      return !is_strict(node) && !(node->op == Op::Case && node->args.size() == 2);
    };
    return std::ranges::any_of(find_all({value}, stops), [&](const ExprPtr& leaf) {
      return columns.contains(leaf->column());
    });
  }

  bool is_known(const ExprPtr& condition, const Exprs& known) const {
    const auto is_part_known = [&](const ExprPtr& part) { return is_known(part, known); };
    if (condition->op == Op::And) return std::ranges::all_of(condition->args, is_part_known);
    if (is_truth(condition, true) || contains(known, condition)) return true;
    if (condition->op == Op::Or) return std::ranges::any_of(condition->args, is_part_known);
    if (condition->op != Op::Not || condition->args[0]->op != Op::IsNull) {
      // From `condition OR x IS NULL`, where x is known not to be.
      const auto leaves_condition = [&](const ExprPtr& arm) {
        return equal(arm, condition) || (arm->op == Op::IsNull && is_known(negation(arm), known));
      };
      return std::ranges::any_of(known, [&](const ExprPtr& test) {
        return test->op == Op::Or && std::ranges::all_of(test->args, leaves_condition);
      });
    }
    const ColumnId id = condition->args[0]->args[0]->column();
    return std::ranges::any_of(known, [&](const ExprPtr& test) { return needs_any(test, {id}); });
  }

  ExprPtr take_known_branches(const ExprPtr& whole, const Exprs& known) {
    return rewrite(whole, [&](const ExprPtr& node) {
      if (node->op != Op::Case) return node;
      const Exprs& args = node->args;
      for (std::size_t i = 0; i + 1 < args.size(); i += 2) {
        if (is_known(holds(args[i], true), known)) return args[i + 1];
        if (!is_known(holds(args[i], false), known)) return node;
      }
      return args.size() % 2 == 1 ? args.back() : null(node->type);
    });
  }

  ExprPtr simplified_output(const ExprPtr& whole) {
    // A value that is NULL unless a LEFT JOIN found a partner may assume the join's condition.
    Exprs known = known_;
    for (const RelationPtr& join : left_joins_) {
      if (!needs_any(whole, columns_in(join->right))) continue;
      for (const ExprPtr& test : conjuncts(join->on)) known.push_back(test);
    }
    steps_ = 0;
    return take_known_branches(whole, known);
  }

  const Rewriting& rewriting_;
  SourceRange range_;
  Exprs known_;  ///< True for every row of the block.
  Relations left_joins_;
  std::size_t steps_ = 0;
};

}  // namespace

QueryPtr without_choices(Rewriting& rewriting, const QueryPtr& query) {
  return ChoiceRemover(rewriting, query->range).block(query);
}

}  // namespace adql::bound
