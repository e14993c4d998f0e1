#include "dialects/rewrites/null_rejection.h"

#include <algorithm>
#include <optional>
#include <string_view>

#include "compiler/bound/build.h"

namespace adql::bound {
namespace {

bool passes_nulls_on(const ExprPtr& expr) {
  // A condition that is used as a value may be false rather than NULL.
  if (expr->op == Op::Cast) return expr->args[0]->type != Type::Condition;
  return (expr->op >= Op::Add && expr->op <= Op::And) || expr->op == Op::Between ||
         expr->function().is_one_of({"cast", "abs", "sin", "cos", "asin", "acos", "atan2", "sqrt",
                                     "power", "floor", "ln", "log10"});
}

}  // namespace

const ColumnSet& NullRejection::of(const ExprPtr& expr) {
  const auto [entry, is_new] = found_.try_emplace(expr);
  if (is_new) add_own(expr, entry->second);
  return entry->second;
}

void NullRejection::add(const ExprPtr& expr, ColumnSet& found) {
  if (!expr->has_column) return;
  if (!is_worth_remembering(expr)) return add_own(expr, found);
  const ColumnSet& known = of(expr);
  found.insert(known.begin(), known.end());
}

void NullRejection::add_own(const ExprPtr& expr, ColumnSet& found) {
  const Exprs& args = expr->args;
  if (const ColumnId id = column_read_(expr); id != ColumnId::None) {
    found.insert(id);
  } else if (expr->op == Op::InList || expr->op == Op::InQuery) {
    add(args[0], found);
  } else if (expr->op == Op::Not && args[0]->op == Op::IsNull) {
    add(args[0]->args[0], found);
  } else if (expr->op == Op::Or || expr->op == Op::Case) {
    found.merge(in_every_branch(expr));
  } else if (passes_nulls_on(expr)) {
    for (const ExprPtr& arg : args) add(arg, found);
  }
}

/// A branch is an operand of OR, or a WHEN with its THEN.
ColumnSet NullRejection::in_every_branch(const ExprPtr& choice) {
  const Exprs& args = choice->args;
  const std::size_t step = choice->op == Op::Or ? 1 : 2;
  std::optional<ColumnSet> common;
  for (std::size_t i = 0; i < args.size() && !(common && common->empty()); i += step) {
    const std::size_t result = std::min(i + step, args.size()) - 1;
    if (is_null_literal(args[result])) continue;
    ColumnSet own;
    for (std::size_t part = i; part <= result; ++part) add(args[part], own);
    if (common) std::erase_if(own, [&](ColumnId id) { return !common->contains(id); });
    common = std::move(own);
  }
  return std::move(common).value_or(ColumnSet{});
}

}  // namespace adql::bound
