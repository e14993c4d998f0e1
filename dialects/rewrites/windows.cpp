// Leaves windows only as whole items of a plain SELECT, where later rewrites cannot change the rows
// that they see. What the engine lacks, or computes badly, is built from other windows.

#include <algorithm>

#include "dialects/rewrites/reshape.h"
#include "dialects/rewrites/rewrites.h"

namespace adql::bound {
namespace {

bool is_innermost_window(const ExprPtr& node) {
  return node->op == Op::Window && std::ranges::none_of(node->args, &Expr::has_window);
}

/// The SQL for such a frame names each of its rows.
constexpr std::int64_t widest_listed_frame = 101;

bool takes_window(const Dialect& dialect, FunctionId function) {
  if (!dialect.target.window_functions) return function != "percentile" && dialect.has(function);
  const auto& own = dialect.spellings(function).plain;
  return own && own->takes_window();
}

/// `greatest` gives the MAX of a value over the rows whose percentile is wanted.
ExprPtr percentile_by_ranks(const Exprs& args, const Exprs& partition,
                            const ExprRewrite& greatest) {
  const ExprPtr& x = args[0];
  const ExprPtr count = WindowCall{"count", Type::BigInt, {x}, partition}.expr();
  const ExprPtr place = (count - integer(1)) * args[1] + number(1);
  const auto value_at = [&](FunctionId rounding) {
    const ExprPtr is_there =
        compare(Op::Equal, row_number(partition, {x}), maths(rounding, {place}));
    return greatest(choose(is_there, x));
  };
  const ExprPtr low = value_at("floor");
  const ExprPtr high = value_at("ceiling");
  const ExprPtr share = greatest(place - maths("floor", {place}));
  return choose(compare(Op::Equal, low, high), low, low + (high - low) * share);
}

/// For frames that all start where the partition does.
ExprPtr spread_by_sums(const WindowCall& call) {
  const ExprPtr& x = call.arguments[0];
  WindowCall centre{"avg", Type::Double, {x}, call.partition};
  if (!call.order.empty()) {
    // The first value is in every frame, and the partition's mean may be far from some.
    WindowCall seen = call;
    seen.frame = {std::nullopt, 0};
    centre.function = "max";
    centre.arguments = {
        choose(compare(Op::Equal, seen.with("count", Type::BigInt, {x}), integer(1)), x)};
  }
  const ExprPtr offset = x - centre.expr();
  return spread_from_sums(call.function, call.with("count", Type::BigInt, {offset}),
                          call.with("sum", Type::Double, {offset}),
                          call.with("sum", Type::Double, {offset * offset}));
}

/// Frames that run to the partition's end grow, and lose no row, when it is read backwards.
WindowCall backwards(WindowCall call, std::int64_t first) {
  for (SortKey& key : call.order) key = {key.expr, !key.descending, !key.nulls_first};
  call.frame = {std::nullopt, -first};
  return call;
}

ExprPtr from_listed_rows(const WindowCall& call, std::int64_t first, std::int64_t last) {
  const ExprPtr& x = call.arguments[0];
  const auto sum_of = [&](const ExprRewrite& term) {
    ExprPtr sum;
    for (std::int64_t row = first; row <= last; ++row) {
      WindowCall there{
          "lead", Type::Double, {x, integer(std::abs(row))}, call.partition, call.order};
      if (row < 0) there.function = "lag";
      const ExprPtr next = function("coalesce", Type::Double, {term(there.expr()), number(0)});
      sum = sum ? sum + next : next;
    }
    return sum;
  };
  const ExprPtr count = call.with("count", Type::BigInt, {x});
  if (call.function.is_one_of({"sum", "avg"})) {
    const ExprPtr sum = sum_of([](const ExprPtr& value) { return value; });
    return choose(compare(Op::Greater, count, integer(0)),
                  call.function == "sum" ? sum : sum / count);
  }
  const ExprPtr least = call.with("min", Type::Double, {x});
  return spread_from_sums(
      call.function, count, sum_of([&](const ExprPtr& value) { return value - least; }),
      sum_of([&](const ExprPtr& value) { return (value - least) * (value - least); }));
}

class WindowIsolator {
 public:
  explicit WindowIsolator(Rewriting& rewriting)
      : rewriting_(rewriting), dialect_(rewriting.dialect) {}

  QueryPtr block(const QueryPtr& given) {
    if (is_grouped(*given) && has_windows(*given)) {
      Query outer = split_grouping(rewriting_.program, *given);
      outer.from = with_query(outer.from, block(outer.from->query));
      return block(make(std::move(outer)));
    }
    const Exprs lacking =
        find_all(outputs_of(*given), [&](const ExprPtr& node) { return is_lacking(*node); });
    if (lacking.empty() && is_plain(*given)) return given;
    Query query = with_draws_first(*given, lacking);
    replace_in_outputs(query, [&](const ExprPtr& node) {
      return is_lacking(*node) ? from_other_windows(*node, query.group_by) : nullptr;
    });
    while (!is_plain(query)) query = with_innermost_first(query);
    return make(std::move(query));
  }

 private:
  bool is_lacking(const Expr& node) const {
    if (node.op == Op::Aggregate)
      return node.function() == "percentile" && !dialect_.has("percentile");
    if (node.op != Op::Window) return false;
    if (node.function().is_one_of({"percentile", "stddev", "variance"}) &&
        !takes_window(dialect_, node.function()))
      return true;
    // Subtracting 1e20 as it leaves a frame also takes away the small numbers that came after it.
    const auto& frame = node.window().frame;
    return !dialect_.exact_sliding_sums && frame && frame->first && node.type == Type::Double &&
           node.function().is_one_of({"sum", "avg", "stddev", "variance"});
  }

  bool is_plain(const Query& query) const {
    if (!has_windows(query)) return true;
    const auto is_whole = [&](const auto& part) {
      const ExprPtr& value = part.expr;
      return !value->has_window || value->function() == "row counter" ||
             (is_innermost_window(value) && dialect_.target.window_functions);
    };
    return !query.distinct && !is_grouped(query) && std::ranges::all_of(query.items, is_whole) &&
           std::ranges::none_of(query.order_by, [&](const SortKey& key) {
             return key.expr->has_window && !has_wildcard(rewriting_.program, query);
           });
  }

  /// Operands and keys are named in several blocks.
  Query with_draws_first(const Query& query, const Exprs& calls) {
    Exprs drawn = query.group_by;
    for (const ExprPtr& call : calls) {
      for (const ExprPtr& arg : call->args)
        drawn.push_back(arg->op == Op::Ordering ? arg->args[0] : arg);
    }
    std::erase_if(drawn, [](const ExprPtr& value) { return !value->is_random; });
    return drawn.empty() ? query : compute_first(rewriting_, query, drawn);
  }

  ExprPtr from_other_windows(const Expr& node, const Exprs& group_keys) const {
    if (node.op == Op::Aggregate) {
      return percentile_by_ranks(node.args, group_keys, [](const ExprPtr& value) {
        return aggregate("max", Type::Double, {value});
      });
    }
    const WindowCall call = window_call(node);
    if (call.function != "percentile") return from_sums(call);
    return percentile_by_ranks(call.arguments, call.partition, [&](const ExprPtr& value) {
      return call.with("max", Type::Double, {value});
    });
  }

  ExprPtr from_sums(WindowCall call) const {
    const auto [first, last] = call.frame.value_or(Window::Frame{});
    if (first && last) {
      if (*last - *first >= widest_listed_frame)
        rewriting_.cannot_express(call.range,
                                  "an exact sum of doubles over a frame of more than 101 rows");
      return from_listed_rows(call, *first, *last);
    }
    if (first) call = backwards(std::move(call), *first);
    return takes_window(dialect_, call.function) ? call.expr() : spread_by_sums(call);
  }

  Query with_innermost_first(const Query& query) {
    const Exprs calls = find_all(outputs_of(query), is_innermost_window);
    if (!dialect_.correlated_derived_tables && is_correlated(make(query)))
      rewriting_.cannot_express(calls[0]->range,
                                "a window or a percentile in a correlated subquery");
    if (!dialect_.target.window_functions) return with_windows_as_joins(rewriting_, query, calls);
    return compute_first(rewriting_, query, calls);
  }

  Rewriting& rewriting_;
  const Dialect& dialect_;
};

}  // namespace

QueryPtr windows(Rewriting& rewriting, const QueryPtr& given) {
  // The rewrites of subqueries and set operations add conditions and keys to their SELECTs.
  const auto enclosed = [&](const QueryPtr& inner) {
    if (!has_windows(*inner)) return inner;
    if (!rewriting.dialect.correlated_derived_tables && is_correlated(inner))
      rewriting.cannot_express(inner->range, "a window in a correlated subquery");
    return make(wrapped(rewriting.program, inner));
  };
  QueryPtr query = given;
  if ((given->contents & holds::windows) != 0) {
    Query copy = *rewrite_block(given, [&](const ExprPtr& node) {
      return node->query() ? with_query(node, enclosed(node->query())) : node;
    });
    for (QueryPtr& operand : copy.operands) operand = enclosed(operand);
    query = make(std::move(copy));
  }
  return WindowIsolator(rewriting).block(query);
}

}  // namespace adql::bound
