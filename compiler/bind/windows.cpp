// The rules for OVER, and for the functions that need it.

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "base/text.h"
#include "compiler/bind/functions.h"
#include "compiler/bind/types.h"
#include "compiler/bound/build.h"
#include "compiler/bound/fold_constants.h"
#include "compiler/bound/window.h"

namespace adql::binding {
namespace {

/// Some engines count a window's rows in 32 bits.
constexpr std::int64_t most_window_rows = std::numeric_limits<std::int32_t>::max();

[[noreturn]] void refuse_window(SourceRange range, std::string message, std::string hint = {}) {
  throw Error("bad-window"_code, range, std::move(message), std::move(hint));
}

ExprPtr constant_count(const ExprPtr& given, std::int64_t least, const Call& call) {
  ExprPtr count = fold(given);
  const double value = bound::constant_number(count).value_or(-1);
  if (is_integer(count->type) && value >= static_cast<double>(least) && value <= most_window_rows)
    return bound::integer(static_cast<std::int64_t>(value));
  throw Error("needs-constant"_code, given->range,
              fmt::format("{} takes a constant count from {} to {}", to_upper(call.function.name()),
                          least, most_window_rows));
}

/// Rows from the current one; nothing if the bound is `end`.
std::optional<std::int64_t> rows_to(const Node& bound, std::string_view end) {
  const std::string_view words = bound.text;
  if (words == end) return std::nullopt;
  if (words == "current row") return 0;
  const ExprPtr count = read_number(words.substr(0, words.find(' ')));
  if (!count) refuse_window(bound.range, "a frame cannot have this bound at this end");
  const double rows = bound::constant_number(count).value_or(0);
  if (rows > most_window_rows)
    refuse_window(bound.range, "this is too many rows", "write UNBOUNDED");
  return static_cast<std::int64_t>(words.ends_with("preceding") ? -rows : rows);
}

bound::Window::Frame bind_frame(const Node& frame) {
  const std::vector<Node>& bounds = frame.children;
  const auto first = rows_to(bounds.front(), "unbounded preceding");
  const auto last = bounds.size() == 1 ? 0 : rows_to(bounds.back(), "unbounded following");
  if (first && last && *first > *last)
    refuse_window(frame.range, "this frame ends before it starts");
  return {first, last};
}

ExprPtr bind_window_key(Binder& binder, const Node& node) {
  ExprPtr key = bind_value(binder, node);
  check_ordered(key);
  return key;
}

bound::WindowCall bind_over(Binder& binder, const Node& window) {
  bound::WindowCall call{.range = window.range};
  if (const Node* keys = window.child(Kind::PartitionBy)) {
    for (const Node& key : keys->children) call.partition.push_back(bind_window_key(binder, key));
  }
  if (const Node* keys = window.child(Kind::OrderBy)) {
    for (const Node& key : keys->children) {
      const Node& value = key.children.front();
      if (value.kind == Kind::Number)
        refuse_window(key.range, "a window cannot be sorted by a position", "name the column");
      call.order.push_back(sorted_as(key, bind_window_key(binder, value)));
    }
  }
  if (const Node* frame = window.child(Kind::Frame)) call.frame = bind_frame(*frame);
  return call;
}

void check_clauses(const bound::WindowCall& call) {
  const std::string name = to_upper(call.function.name());
  const bool is_aggregate = call.function.traits().aggregate;
  if (call.frame && !is_aggregate) refuse_window(call.range, name + " takes no ROWS");
  if (call.function == "percentile" && (call.frame || !call.order.empty()))
    refuse_window(call.range,
                  "a percentile is of a whole partition, so it takes no ORDER BY or ROWS");
  if (call.order.empty() && (call.frame || (!is_aggregate && call.function != "row_number")))
    refuse_window(call.range, (call.frame ? "ROWS" : name) + " needs an ORDER BY in its window");
}

}  // namespace

ExprPtr make_window(Binder& binder, Call call, Type type) {
  if (call.window == nullptr) {
    refuse_window(call.node.range, fmt::format("{} needs a window", to_upper(call.node.text)),
                  "add one, as in OVER (ORDER BY mag)");
  }
  const Scope* scope = binder.scope;
  if (scope == nullptr || (scope->clause != Clause::Items && scope->clause != Clause::OrderBy)) {
    refuse_window(call.window->range, "a window can stand only in SELECT and ORDER BY",
                  "select it in a subquery, and test that column");
  }
  if (call.node.has(Flag::Distinct)) refuse_window(call.node.range, "a window takes no DISTINCT");
  bound::WindowCall over = bind_over(binder, *call.window);
  over.function = call.function;
  over.type = type;
  over.arguments = std::move(call.args);
  check_clauses(over);
  ExprPtr result = over.expr();
  if (std::ranges::any_of(result->args, &bound::Expr::has_window))
    refuse_window(over.range, "a window cannot hold another",
                  "compute the inner one in a subquery");
  return result;
}

ExprPtr ranking(Binder& binder, Call call) {
  for (ExprPtr& parts : call.args) parts = constant_count(parts, 1, call);
  return make_window(binder, std::move(call), Type::BigInt);
}

ExprPtr value_of_another_row(Binder& binder, Call call) {
  const ExprPtr rows =
      call.args.size() > 1 ? constant_count(call.args[1], 0, call) : bound::integer(1);
  Exprs values = {call.args[0]};
  if (call.args.size() == 3) values.push_back(call.args[2]);
  if (values[0]->type == Type::Null) values[0] = as_number(binder, values[0]);
  const Type type = unify(binder, values);
  if (is_geometry(type)) throw_wrong_type(values[0], "a number, text or a time");
  call.args = {values[0], rows};
  ExprPtr found = make_window(binder, std::move(call), type);
  if (values.size() == 1) return found;
  // MariaDB's LAG has no third argument.
  const bound::WindowCall over = bound::window_call(*found);
  const ExprPtr marker = over.with(over.function, Type::Integer, {bound::integer(1), rows});
  return bound::choose(bound::is_null(marker), values[1], found);
}

}  // namespace adql::binding
