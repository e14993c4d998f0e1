// Aggregates that the engine lacks, or has only in a form that could give another answer.

#include <algorithm>

#include "dialects/rewrites/reshape.h"
#include "dialects/rewrites/rewrites.h"
#include "dialects/rewrites/text_keys.h"

namespace adql::bound {
namespace {

class AggregateRewriter {
 public:
  AggregateRewriter(Rewriting& rewriting, const QueryPtr& query)
      : rewriting_(rewriting), keys_(rewriting), given_(query), query_(*query) {}

  QueryPtr run() {
    const Dialect& dialect = rewriting_.dialect;
    replace_each(
        [&](const Expr& call) {
          if (!call.distinct() || (call.function() != "variance" && call.function() != "stddev"))
            return false;
          const auto& own = dialect.spellings(call.function()).plain;
          return !own || !own->takes_distinct();
        },
        &AggregateRewriter::first_copies_only);
    replace_each(
        [&](const Expr& call) {
          return (call.function() == "variance" || call.function() == "stddev") &&
                 !dialect.has(call.function());
        },
        &AggregateRewriter::spread);
    replace_each(
        [&](const Expr& call) {
          return (call.function() == "min" || call.function() == "max") && keys_.are_separate() &&
                 keys_.is_inexact(call.args[0], TextKeys::Purpose::Order) &&
                 keys_.is_uncertain(call.args[0]);
        },
        &AggregateRewriter::extreme_of_any_type);
    if (!dialect.sound_extremes && query_.group_by.empty() && query_.from &&
        query_.from->kind != Relation::Kind::Table) {
      replace_each(
          [](const Expr& call) {
            return call.function().is_one_of({"min", "max"}) &&
                   (call.args[0]->op == Op::Column || !call.args[0]->has_column);
          },
          &AggregateRewriter::extreme_if_any_rows);
    }
    replace_each([](const Expr& call) { return call.function() == "ivo_string_agg"; },
                 &AggregateRewriter::joined_text);
    // An aggregate of this block cannot stand in a subquery, so the groups are made first.
    if (has_sorting_subquery_) query_ = split_grouping(rewriting_.program, query_);
    return changed_ ? make(std::move(query_)) : given_;
  }

 private:
  using Rule = ExprPtr (AggregateRewriter::*)(const ExprPtr&);

  void replace_each(const std::function<bool(const Expr&)>& wanted, Rule rule) {
    const auto matches = [&](const ExprPtr& node) {
      return node->op == Op::Aggregate && wanted(*node);
    };
    const Exprs calls = find_all(outputs_of(query_), matches);
    if (calls.empty()) return;
    changed_ = true;
    // Windows repeat the keys and operands in another block.
    Exprs drawn = query_.group_by;
    for (const ExprPtr& call : calls) drawn.push_back(call->args[0]);
    std::erase_if(drawn, [](const ExprPtr& value) { return !value->is_random; });
    if (!drawn.empty()) query_ = compute_first(rewriting_, query_, drawn);

    replace_in_outputs(
        query_, [&](const ExprPtr& node) { return matches(node) ? (this->*rule)(node) : nullptr; });
    if (!windows_.empty()) query_ = compute_first(rewriting_, query_, std::exchange(windows_, {}));
  }

  /// `call` over the rows of each group, or of each value of `also` within it.
  ExprPtr window(std::string call, Type type, Exprs operands, const ExprPtr& also = nullptr) {
    Exprs partition;
    for (const ExprPtr& key : query_.group_by) {
      if (is_constant(key)) continue;
      for (const ExprPtr& exact : keys_.keys(key, TextKeys::Purpose::Equality))
        partition.push_back(exact);
    }
    if (also) partition.push_back(also);
    call += " OVER (";
    for (std::size_t i = 0; i < partition.size(); ++i) {
      call += (i == 0 ? "PARTITION BY {" : ", {") + std::to_string(operands.size()) + "}";
      operands.push_back(partition[i]);
    }
    ExprPtr result = sql(call + ")", type, std::move(operands));
    if (!contains(windows_, result)) windows_.push_back(result);
    return result;
  }

  ExprPtr first_copies_only(const ExprPtr& call) {
    const ExprPtr& x = call->args[0];
    const ExprPtr copy = window("ROW_NUMBER()", Type::BigInt, {}, x);
    return aggregate(call->function(), call->type,
                     {choose(compare(Op::Equal, copy, integer(1)), x)});
  }

  ExprPtr spread(const ExprPtr& call) {
    const ExprPtr& x = call->args[0];
    const ExprPtr offset = x - window("AVG({0})", Type::Double, {x});
    return spread_from_sums(call->function(), aggregate("count", Type::BigInt, {offset}),
                            aggregate("sum", Type::Double, {offset}),
                            aggregate("sum", Type::Double, {offset * offset}));
  }

  /// The result must keep the column's type, so keys can only choose the rows to look at.
  ExprPtr extreme_of_any_type(const ExprPtr& call) {
    const ExprPtr& x = call->args[0];
    const ExprPtr key = keys_.key_or_null(x);
    if (rewriting_.dialect.correlated_derived_tables || !is_correlated(given_)) {
      const ExprPtr best =
          window(call->function() == "min" ? "MIN({0})" : "MAX({0})", Type::Opaque, {key});
      const ExprPtr is_best = sql("{0} = {1}", Type::Condition, {key, best});
      return with_args(call, {choose(any_of({is_null(best), is_best}), x)});
    }
    // With no window, all that can be done is to stop rather than give the wrong text.
    const ExprPtr differs =
        sql("{0} <> {1}", Type::Condition,
            {aggregate(call->function(), Type::Opaque, {key}), keys_.key(call)});
    return operation(Op::Case, call->type,
                     {differs, failure("translate this query with a schema", call), call});
  }

  /// The engine may take the value from a constant or an index, although the join has no rows.
  ExprPtr extreme_if_any_rows(const ExprPtr& call) {
    return choose(compare(Op::Greater, aggregate("count", Type::BigInt, {}), integer(0)), call);
  }

  /// RegTAP has it that no rows give empty text.
  ExprPtr joined_text(const ExprPtr& call) {
    const Dialect& dialect = rewriting_.dialect;
    if (dialect.settings.contains("ivo_string_agg")) rewriting_.settings.insert("ivo_string_agg");
    ExprPtr joined = call;
    if (dialect.has("sorted list")) {
      const ExprPtr list = with_args(with_function(call, "list"), {call->args[0]});
      joined = function("sorted list", Type::Text, {list, call->args[1]});
      has_sorting_subquery_ = true;
    }
    return function("coalesce", Type::Text, {joined, text("")});
  }

  Rewriting& rewriting_;
  TextKeys keys_;
  QueryPtr given_;
  Query query_;
  Exprs windows_;
  bool has_sorting_subquery_ = false;
  bool changed_ = false;
};

}  // namespace

ExprPtr spread_from_sums(FunctionId spread, const ExprPtr& count, const ExprPtr& sum,
                         const ExprPtr& squares) {
  const ExprPtr variance = maths("abs", {squares - sum * sum / count}) / (count - integer(1));
  return choose(compare(Op::Greater, count, integer(1)),
                spread == "variance" ? variance : maths("sqrt", {variance}));
}

QueryPtr aggregates(Rewriting& rewriting, const QueryPtr& query) {
  return is_grouped(*query) ? AggregateRewriter(rewriting, query).run() : query;
}

}  // namespace adql::bound
