#include "dialects/rewrites/null_rejection.h"

#include <algorithm>
#include <optional>
#include <string_view>

#include "compiler/bound/build.h"

namespace adql::bound {
namespace {

bool passes_nulls_on(const ExprPtr& expr) {
  return (expr->op >= Op::Add && expr->op <= Op::And) || expr->op == Op::Between ||
         expr->op == Op::Cast ||
         expr->function().is_one_of({"cast", "abs", "sin", "cos", "asin", "acos", "atan2", "sqrt",
                                     "power", "floor", "ln", "log10"});
}

}  // namespace

const ColumnSet& NullRejection::of(const ExprPtr& expr) {
  const auto known = found_.find(expr);
  return known != found_.end() ? known->second : found_[expr] = find(expr);
}

ColumnSet NullRejection::find(const ExprPtr& expr) {
  const Exprs& args = expr->args;
  if (const ColumnId id = column_read_(expr); id != ColumnId::None) return {id};
  if (expr->op == Op::InList || expr->op == Op::InQuery) return of(args[0]);
  if (expr->op == Op::Not && args[0]->op == Op::IsNull) return of(args[0]->args[0]);
  // A condition that is used as a value may be false rather than NULL.
  if (expr->op == Op::Cast && args[0]->type == Type::Condition) return {};
  if (passes_nulls_on(expr)) return in_any(args);
  if (expr->op != Op::Or && expr->op != Op::Case) return {};

  // Each way to a result must reject the column: an operand of OR, or a WHEN with its THEN.
  const std::size_t step = expr->op == Op::Or ? 1 : 2;
  std::optional<ColumnSet> common;
  for (std::size_t i = 0; i < args.size(); i += step) {
    const ExprPtr& result = args[std::min(i + step, args.size()) - 1];
    if (is_null_literal(result)) continue;
    const ColumnSet own = in_any({args[i], result});
    if (!common) common = own;
    std::erase_if(*common, [&](ColumnId id) { return !own.contains(id); });
  }
  return common.value_or(ColumnSet{});
}

ColumnSet NullRejection::in_any(const Exprs& exprs) {
  ColumnSet all;
  for (const ExprPtr& expr : exprs) all.insert(of(expr).begin(), of(expr).end());
  return all;
}

}  // namespace adql::bound
