// Makes NaN behave as NULL; nan.h says how.
//
//   WHERE flux < 4   stays as it is, since NaN is not less than 4
//   WHERE flux > 4   becomes   WHERE flux > 4 AND flux < 'NaN'
//   AVG(flux)        becomes   AVG(NULLIF(flux, 'NaN'))

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include "dialects/rewrites/nan/nan.h"
#include "dialects/rewrites/null_rejection.h"
#include "dialects/rewrites/rewrites.h"

namespace adql::bound {
namespace {

/// A rewritten value, and whether it may still be NaN where ADQL has NULL.
struct NanValue {
  ExprPtr expr;
  bool nan = false;
};

/// A rewritten query, and the same for each of its items.
struct NanRows {
  QueryPtr query;
  pool::vector<bool> nan;
};

/// Which of a query's items must have NULL in place of NaN.
enum class NanItems {
  None,
  Result,  ///< All but columns of unknown type, which come out as they are stored, as under `*`.
  All,
};

/// What a condition may give in place of NULL. WHERE takes NULL for false, and so NOT in a WHERE
/// takes it for true.
enum class NullAs { Null, False, True };

bool has_nan(Type type) {
  return type == Type::Unknown || (is_numeric(type) && type > Type::BigInt);
}

/// Whether a table's column may hold NaN, perhaps as a decimal that is read as an integer.
bool stores_nan(const Column& column) {
  const bool converted =
      is_integer(column.type) && column.type != Type::Boolean && column.needs_conversion;
  return column.may_hold_nan && (has_nan(column.type) || converted);
}

bool may_be_infinite(const ExprPtr& value) {
  return value->op != Op::Literal && (value->op != Op::Cast || !is_integer(value->args[0]->type));
}

/// Infinity minus infinity is NaN, and so is infinity times zero.
bool makes_nan(const ExprPtr& expr) {
  const auto varies = [](const ExprPtr& operand) {
    return constant_number(operand).value_or(0) == 0;
  };
  return expr->op >= Op::Add && expr->op <= Op::Divide && !expr->in_domain &&
         expr->type == Type::Double && std::ranges::all_of(expr->args, varies) &&
         std::ranges::any_of(expr->args, may_be_infinite);
}

/// Whether a NaN as this operand would make a test true, if those before it are as given.
bool passes_nan(Op op, std::size_t operand, const pool::vector<NanValue>& operands) {
  switch (op) {
    case Op::Less:
    case Op::LessEqual: return operand == 1;
    case Op::Greater:
    case Op::GreaterEqual: return operand == 0;
    case Op::Between: return operand == 2;
    case Op::NotEqual: return true;
    default:
      return operand == 0 && std::any_of(operands.begin() + 1, operands.end(),
                                         [](const NanValue& other) { return other.nan; });
  }
}

using NanDefinitions = pool::map<DefinitionId, pool::vector<bool>>;

/// Rewrites one block, and through others of its kind the blocks inside.
class NanRewriter {
 public:
  NanRewriter(Rewriting& rewriting, const NanDefinitions& definitions, ColumnSet outer)
      : rewriting_(rewriting),
        definitions_(definitions),
        outer_(outer),
        visible_(std::move(outer)) {}

  NanRows run(const QueryPtr& given, NanItems wanted) {
    if (given->distinct || given->set_op == SetOp::Except || given->set_op == SetOp::Intersect) {
      rewriting_.require_known_columns(*given, "to take NaN for NULL");
      wanted = NanItems::All;
    }
    if (given->set_op != SetOp::None) return set_operation(*given, wanted);

    const QueryPtr indexable = with_indexable_extremes(rewriting_, given);
    Query query = *indexable;
    ColumnSet rejected;
    query.from = relation(query.from, rejected);
    if (query.where) {
      query.where = test(query.where, scope_without(visible_, rejected), NullAs::False);
      add_rejected(rejected, indexable->where, columns_in(query.from));
    }
    if (!query.group_by.empty() && std::ranges::any_of(outputs_of(query), &Expr::has_subquery)) {
      replace_key_columns(query, rejected);
    }
    Scope& rows = scope_without(visible_, rejected);
    Scope groups{.columns = rows.columns, .rows = &rows};
    for (ExprPtr& key : query.group_by) {
      const ExprPtr plain = without_nan(key, rows);
      keys_.emplace_back(std::exchange(key, plain), plain);
    }
    return outputs(std::move(query), is_grouped(*indexable) ? groups : rows, wanted);
  }

 private:
  /// A place in the block where these columns may be NaN, and what has been rewritten there.
  struct Scope {
    ColumnSet columns;
    Scope* rows = nullptr;  ///< After grouping, the scope of the aggregates' operands.
    pool::unordered_map<ExprPtr, NanValue> values;
    std::array<pool::unordered_map<ExprPtr, ExprPtr>, 3> tests;  ///< By NullAs.
  };

  Scope& scope_without(ColumnSet columns, const ColumnSet& rejected) {
    for (const ColumnId id : rejected) columns.erase(id);
    const auto [found, is_new] = scopes_.try_emplace(columns);
    if (is_new) found->second.columns = std::move(columns);
    return found->second;
  }

  Scope& where_true(Scope& scope, const ExprPtr& condition) {
    if (scope.rows != nullptr || scope.columns.empty()) return scope;
    return scope_without(scope.columns, rejection_.of(condition));
  }

  void add_rejected(ColumnSet& rejected, const ExprPtr& condition, const ColumnSet& among) {
    for (const ColumnId id : rejection_.of(condition)) {
      if (among.contains(id)) rejected.insert(id);
    }
  }

  NanRows inner(const QueryPtr& query, const ColumnSet& outer, NanItems wanted) {
    return NanRewriter(rewriting_, definitions_, outer).run(query, wanted);
  }

  /// A subquery that stands twice must stay one node, since it is one value.
  const NanRows& subquery(const QueryPtr& query, NanItems wanted) {
    NanRows& rows = subqueries_[{query, wanted}];
    if (!rows.query) rows = inner(query, visible_, wanted);
    return rows;
  }

  NanRows set_operation(Query query, NanItems wanted) {
    pool::vector<bool> nan;
    for (QueryPtr& operand : query.operands) {
      const NanRows rows = inner(operand, outer_, wanted);
      operand = rows.query;
      nan.resize(std::max(nan.size(), rows.nan.size()));
      for (std::size_t i = 0; i < rows.nan.size(); ++i) nan[i] = nan[i] || rows.nan[i];
    }
    return {make(std::move(query)), nan};
  }

  /// Adds to `rejected` the columns whose NaNs do not get past the joins.
  RelationPtr relation(const RelationPtr& given, ColumnSet& rejected) {
    if (!given) return nullptr;
    Relation result = *given;
    pool::vector<bool> nan;
    if (given->query) {
      NanRows rows = inner(given->query, given->lateral ? visible_ : outer_, NanItems::None);
      result.query = rows.query;
      if (!has_wildcard(rewriting_.program, *given->query)) nan = std::move(rows.nan);
    } else if (const auto known = definitions_.find(given->definition);
               known != definitions_.end()) {
      nan = known->second;
    }
    result.left = relation(given->left, rejected);
    result.right = relation(given->right, rejected);
    for (std::size_t i = 0; i < given->columns.size(); ++i) {
      const ColumnId id = given->columns[i];
      visible_.erase(id);
      if (i < nan.size() ? nan[i] : stores_nan(rewriting_.program.info(id).column))
        visible_.insert(id);
    }
    if (given->on) {
      result.on = test(given->on, scope_without(visible_, rejected), NullAs::False);
      const JoinKind kind = given->join;
      if (kind == JoinKind::Inner || kind == JoinKind::Right) {
        add_rejected(rejected, given->on, columns_in(given->left));
      }
      if (kind == JoinKind::Inner || kind == JoinKind::Left) {
        add_rejected(rejected, given->on, columns_in(given->right));
      }
    }
    return given->table ? given : make(std::move(result));
  }

  /// A subquery can name a group's key only if that is a column, so NaN is replaced beforehand.
  void replace_key_columns(Query& query, ColumnSet& rejected) {
    ColumnSet keys;
    const ColumnSet own = columns_in(query.from);
    for (const ExprPtr& key : query.group_by) {
      const ColumnId id = key->column();
      if (own.contains(id) && has_nan(key->type) && visible_.contains(id) && !rejected.contains(id))
        keys.insert(id);
    }
    if (keys.empty()) return;
    ColumnIds columns;
    std::ranges::set_intersection(own, used_columns(query), std::back_inserter(columns));
    const RelationPtr layer =
        enclose(rewriting_.program, query.from, columns, {}, std::exchange(query.where, nullptr));
    Query rows = *layer->query;
    for (Item& item : rows.items) {
      if (keys.contains(item.expr->column())) item.expr = nan_to_null(rewriting_, item.expr);
    }
    query.from = with_query(layer, make(std::move(rows)));
    for (const ColumnId id : keys) visible_.erase(id);
  }

  NanRows outputs(Query query, Scope& scope, NanItems wanted) {
    pool::vector<bool> nan;
    for (Item& item : query.items) {
      const NanValue given = value(item.expr, scope);
      const bool as_stored = item.expr->op == Op::Column && item.expr->type == Type::Unknown;
      const bool stays = wanted == NanItems::None || (wanted == NanItems::Result && as_stored);
      item.expr = stays ? given.expr : without_nan(given);
      nan.push_back(stays && given.nan);
    }
    if (query.having) query.having = test(query.having, scope, NullAs::False);

    ExprPtr hidden_first;
    for (SortKey& key : query.order_by) {
      const NanValue given = value(key.expr, scope);
      // The engine sorts NaN next to a NULL that is highest. Only a later key would mix the two.
      const bool stays =
          &key == &query.order_by.back() && key.nulls_first == key.descending && !query.distinct;
      key.expr = stays ? given.expr : without_nan(given);
      if (&key == &query.order_by.front() && key.expr != given.expr) hidden_first = given.expr;
    }
    if (hidden_first) query = with_indexable_top(rewriting_, std::move(query), hidden_first);
    return {make(std::move(query)), nan};
  }

  ExprPtr without_nan(const NanValue& given) {
    if (!given.nan) return given.expr;
    ExprPtr& plain = replaced_[given.expr];
    if (!plain) plain = nan_to_null(rewriting_, given.expr);
    return plain;
  }

  ExprPtr without_nan(const ExprPtr& expr, Scope& scope) { return without_nan(value(expr, scope)); }

  NanValue value(const ExprPtr& expr, Scope& scope) {
    if (is_constant(expr)) return {expr};
    if (const ExprPtr key = group_key(expr, scope)) return {key};
    if (!is_worth_remembering(expr)) return rewritten_value(expr, scope);
    if (const auto known = scope.values.find(expr); known != scope.values.end())
      return known->second;
    return scope.values[expr] = rewritten_value(expr, scope);
  }

  ExprPtr group_key(const ExprPtr& expr, const Scope& scope) const {
    if (scope.rows == nullptr) return nullptr;
    const auto key =
        std::ranges::find_if(keys_, [&](const auto& k) { return equal(k.first, expr); });
    return key == keys_.end() ? nullptr : key->second;
  }

  NanValue rewritten_value(const ExprPtr& expr, Scope& scope) {
    if (expr->type == Type::Condition) return {test(expr, scope, NullAs::Null)};
    if (expr->op == Op::Column) {
      return {expr, scope.columns.contains(expr->column()) && !rewriting_.is_wildcard(expr) &&
                        (is_numeric(expr->type) || expr->type == Type::Unknown)};
    }
    if (expr->op == Op::Subquery) {
      const NanRows& rows = subquery(expr->query(), NanItems::None);
      return {with_query(expr, rows.query), rows.nan.front() && has_nan(expr->type)};
    }
    if (expr->op == Op::Case) return choice(expr, scope);
    if (expr->op == Op::Aggregate) {
      Scope& rows = scope.rows != nullptr ? *scope.rows : scope;
      if (expr->function() == "min") return passing_on(expr, rows);
      // Infinities of both signs add up to NaN.
      const bool adds_doubles =
          expr->function() != "max" && expr->type == Type::Double && may_be_infinite(expr->args[0]);
      return {on_plain_operands(expr, rows), adds_doubles};
    }
    if (expr->op == Op::Window) {
      const bool adds_doubles =
          expr->function().is_one_of({"sum", "avg", "stddev", "variance", "percentile"});
      return {on_plain_operands(expr, scope), adds_doubles && expr->type == Type::Double};
    }
    // Such a cast reads the value's text, in which NaN is no number.
    if (expr->op == Op::Cast && expr->args[0]->type == Type::Unknown && is_numeric(expr->type)) {
      return {passing_on(expr, scope).expr};
    }
    if (is_call(expr, "sky filter")) {
      return {with_args(
          expr, {value(expr->args[0], scope).expr, test(expr->args[1], scope, NullAs::False)})};
    }
    if (expr->function().traits().takes_nan) return {passing_on(expr, scope).expr};
    // The keys of sky indexes must stay as they were indexed.
    const bool is_key = (expr->op == Op::Sql && expr->type == Type::Double) ||
                        expr->function().is_one_of({"q3c key", "q3c bound"});
    if (is_key || propagates_nan(rewriting_.dialect, expr)) return passing_on(expr, scope);
    // These fail on NaN, and the engine may compute them before the condition that rejects it.
    const bool may_fail = (expr->op == Op::Cast || is_call(expr, "mod")) && !expr->in_domain;
    return {on_plain_operands(
        expr, may_fail && scope.rows == nullptr ? scope_without(visible_, {}) : scope)};
  }

  NanValue passing_on(const ExprPtr& expr, Scope& scope) {
    bool nan = makes_nan(expr);
    ExprPtr result = map_args(expr, [&](const ExprPtr& arg) {
      NanValue operand = value(arg, scope);
      nan |= operand.nan;
      return std::move(operand.expr);
    });
    return {std::move(result), nan && has_nan(expr->type)};
  }

  ExprPtr on_plain_operands(const ExprPtr& expr, Scope& scope) {
    return map_args(expr, [&](const ExprPtr& arg) { return without_nan(arg, scope); });
  }

  NanValue choice(const ExprPtr& expr, Scope& scope) {
    bool nan = false;
    Exprs operands = expr->args;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (i % 2 == 0 && i + 1 < operands.size()) {
        operands[i] = test(operands[i], scope, NullAs::False);
        continue;
      }
      const NanValue branch =
          value(operands[i], i % 2 == 1 ? where_true(scope, expr->args[i - 1]) : scope);
      operands[i] = branch.expr;
      nan |= branch.nan;
    }
    return {with_args(expr, std::move(operands)), nan && has_nan(expr->type)};
  }

  ExprPtr test(const ExprPtr& expr, Scope& scope, NullAs null_as) {
    if (is_constant(expr)) return expr;
    if (!is_worth_remembering(expr)) return rewritten_test(expr, scope, null_as);
    auto& done = scope.tests[static_cast<std::size_t>(null_as)];
    if (const auto known = done.find(expr); known != done.end()) return known->second;
    return done[expr] = rewritten_test(expr, scope, null_as);
  }

  ExprPtr rewritten_test(const ExprPtr& expr, Scope& scope, NullAs null_as) {
    const Op op = expr->op;
    if (op == Op::And || op == Op::Or) return connective(expr, scope, null_as);
    if (op == Op::Not) return negated(expr->args[0], scope, null_as);
    if (op == Op::Exists) return with_query(expr, subquery(expr->query(), NanItems::None).query);
    if (op == Op::InQuery) return membership(expr, scope, null_as);
    // SQL here is a search of a sky index.
    if (op == Op::Sql || expr->function().traits().takes_nan) return passing_on(expr, scope).expr;
    if (op == Op::IsNull) {
      const NanValue operand = value(expr->args[0], scope);
      if (!operand.nan || !is_repeatable(operand.expr))
        return with_args(expr, {without_nan(operand)});
      return any_of({is_null(operand.expr), is_nan(rewriting_, operand.expr)});
    }
    const bool compares =
        (op >= Op::Equal && op <= Op::GreaterEqual) || op == Op::Between || op == Op::InList;
    return compares && null_as != NullAs::Null ? comparison(expr, scope, null_as)
                                               : on_plain_operands(expr, scope);
  }

  ExprPtr connective(const ExprPtr& expr, Scope& scope, NullAs null_as) {
    Scope* current = &scope;
    Exprs operands;
    for (const ExprPtr& arg : expr->args) {
      operands.push_back(test(arg, *current, null_as));
      if (expr->op == Op::And && null_as == NullAs::False && &arg != &expr->args.back()) {
        current = &where_true(*current, arg);
      }
    }
    if (operands == expr->args) return expr;
    return expr->op == Op::And ? all_of(operands) : any_of(operands);
  }

  ExprPtr negated(const ExprPtr& operand, Scope& scope, NullAs null_as) {
    if (operand->op == Op::IsNull && is_repeatable(operand->args[0])) {
      const NanValue tested = value(operand->args[0], scope);
      if (tested.nan && is_repeatable(tested.expr)) {
        return all_of({negation(is_null(tested.expr)), is_not_nan(rewriting_, tested.expr)});
      }
    }
    const NullAs opposite = null_as == NullAs::False ? NullAs::True : NullAs::False;
    return negation(test(operand, scope, null_as == NullAs::Null ? null_as : opposite));
  }

  /// Short enough to be written twice, and perhaps what an index is on.
  static bool is_repeatable(const ExprPtr& expr) {
    return expr->size <= 5 && !expr->is_random && !expr->has_subquery && !expr->has_aggregate;
  }

  /// The test stays as it is, for an index, and a test for NaN goes beside it.
  ExprPtr comparison(const ExprPtr& expr, Scope& scope, NullAs null_as) {
    pool::vector<NanValue> given;
    for (const ExprPtr& arg : expr->args) given.push_back(value(arg, scope));
    const bool is_filter = null_as == NullAs::False;
    Exprs operands;
    Exprs parts{nullptr};
    for (std::size_t i = 0; i < given.size(); ++i) {
      const ExprPtr& operand = operands.emplace_back(given[i].expr);
      if (!given[i].nan || (is_filter && !passes_nan(expr->op, i, given))) continue;
      // NOT BETWEEN can be true although a bound is NULL.
      if (is_repeatable(operand) && (is_filter || i == 0 || given.size() == 2)) {
        parts.push_back((is_filter ? is_not_nan : is_nan)(rewriting_, operand));
      } else {
        operands.back() = without_nan(given[i]);
      }
    }
    parts.front() = with_args(expr, std::move(operands));
    return is_filter ? all_of(parts) : any_of(parts);
  }

  ExprPtr membership(const ExprPtr& expr, Scope& scope, NullAs null_as) {
    const NanValue sought = value(expr->args[0], scope);
    const bool is_filter = null_as == NullAs::False && is_repeatable(sought.expr);
    const NanRows& members = subquery(expr->query(), is_filter ? NanItems::None : NanItems::All);
    const ExprPtr found =
        with_query(with_args(expr, {is_filter ? sought.expr : without_nan(sought)}), members.query);
    return sought.nan && members.nan.front() ? all_of({found, is_not_nan(rewriting_, sought.expr)})
                                             : found;
  }

  Rewriting& rewriting_;
  const NanDefinitions& definitions_;
  const ColumnSet outer_;  ///< The columns of the queries around that may be NaN.
  ColumnSet visible_;      ///< Those, and this block's own.
  pool::vector<std::pair<ExprPtr, ExprPtr>> keys_;  ///< Those of GROUP BY, before and after.
  pool::map<ColumnSet, Scope> scopes_;
  pool::map<std::pair<QueryPtr, NanItems>, NanRows> subqueries_;
  pool::unordered_map<ExprPtr, ExprPtr> replaced_;
  NullRejection rejection_{[](const ExprPtr& expr) { return expr->column(); }};
};

}  // namespace

void nan_as_null(Rewriting& rewriting) {
  if (!rewriting.dialect.has("is nan")) return;
  Program& program = rewriting.program;
  NanDefinitions definitions;
  for (Definition& definition : program.definitions) {
    // A recursive one holds only row numbers, and its shape must stay.
    if (definition.recursive) continue;
    NanRows rows = NanRewriter(rewriting, definitions, {}).run(definition.query, NanItems::None);
    definition.query = rows.query;
    if (!has_wildcard(program, *rows.query)) definitions[definition.id] = std::move(rows.nan);
  }
  program.result =
      NanRewriter(rewriting, definitions, {}).run(program.result, NanItems::Result).query;
}

}  // namespace adql::bound
