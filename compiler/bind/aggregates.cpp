// The rules for aggregate functions.

#include <algorithm>
#include <utility>

#include "compiler/bind/functions.h"
#include "compiler/bind/types.h"
#include "compiler/bound/build.h"
#include "compiler/bound/fold_constants.h"
#include "compiler/bound/walk.h"

namespace adql::binding {
namespace {

/// SQL would make such an aggregate part of the outer query, which few who write it mean.
bool uses_only_outer_columns(const Scope& scope, const ExprPtr& argument) {
  if (scope.outer == nullptr) return false;
  const bound::ColumnSet used = bound::free_columns(argument);
  const auto own = bound::provided_columns(scope.query->from);
  return !used.empty() &&
         std::none_of(own.begin(), own.end(), [&](ColumnId id) { return used.contains(id); });
}

}  // namespace

ExprPtr make_aggregate(Binder& binder, Call call, Type type) {
  if (call.window != nullptr) return make_window(binder, std::move(call), type);
  const auto refuse = [&](const char* message, const char* hint) {
    throw Error("misplaced-aggregate"_code, call.node.range, message, hint);
  };
  if (binder.scope == nullptr || binder.scope->clause < Clause::Items) {
    refuse("an aggregate cannot stand in ON, WHERE or GROUP BY",
           "filter groups with HAVING, or compute it in a subquery");
  }
  for (const ExprPtr& arg : call.args) {
    if (arg->has_window) refuse("an aggregate cannot hold a window", "compute that in a subquery");
    if (arg->has_aggregate) {
      refuse("an aggregate cannot hold another", "compute the inner one in a subquery");
    }
    if (uses_only_outer_columns(*binder.scope, arg)) {
      refuse("this aggregate uses no column of its own SELECT", "compute it in the outer query");
    }
  }
  return bound::make(
      bound::Expr{.op = Op::Aggregate,
                  .type = type,
                  .args = std::move(call.args),
                  .detail = bound::Call{call.function, call.node.has(Flag::Distinct)}});
}

ExprPtr count(Binder& binder, Call call) {
  for (ExprPtr& arg : call.args) {
    if (arg->type == Type::Null) arg = as_number(binder, arg);
  }
  return make_aggregate(binder, std::move(call), Type::BigInt);
}

ExprPtr extreme(Binder& binder, Call call) {
  if (call.args[0]->type == Type::Null) call.args[0] = as_number(binder, call.args[0]);
  check_ordered(call.args[0]);
  const Type type = call.args[0]->type;
  return make_aggregate(binder, std::move(call), type);
}

ExprPtr percentile(Binder& binder, Call call) {
  if (call.node.has(Flag::Distinct)) {
    throw Error("misplaced-aggregate"_code, call.node.range, "a percentile takes no DISTINCT",
                "select the distinct values in a subquery");
  }
  if (call.args.size() == 1) call.args.push_back(bound::number(0.5));
  const double share = bound::constant_number(fold(as_double(binder, call.args[1]))).value_or(-1);
  if (share < 0 || share > 1) {
    throw Error("needs-constant"_code, call.args[1]->range,
                "PERCENTILE takes a constant share from 0 to 1",
                "for the 90th percentile, write 0.9");
  }
  call.function = "percentile";
  call.args = {as_double(binder, call.args[0]), bound::number(share)};
  return make_aggregate(binder, std::move(call), Type::Double);
}

ExprPtr string_aggregate(Binder& binder, Call call) {
  call.args[0] = as_text(binder, call.args[0]);
  if (!is_text_literal(call.args[1])) {
    throw Error("needs-constant"_code, call.args[1]->range,
                "the separator must be a literal, such as ', '");
  }
  return make_aggregate(binder, std::move(call), Type::Text);
}

}  // namespace adql::binding
