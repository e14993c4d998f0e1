// A constant that is compared with a REAL is rounded to REAL first, so that `mag <= 17.1` keeps a
// row that prints as 17.1. It stays a double, with which every engine compares a REAL exactly.

#include <algorithm>
#include <functional>
#include <utility>

#include "compiler/bind/types.h"
#include "compiler/bound/build.h"
#include "compiler/bound/fold_constants.h"
#include "compiler/bound/walk.h"

namespace adql::binding {
namespace {

bool is_constant_number(const ExprPtr& value) {
  if (value->op == Op::Subquery) {
    return value->query()->set_op == bound::SetOp::None &&
           is_constant_number(value->query()->items.front().expr);
  }
  return is_numeric(value->type) && !value->has_column && !value->has_aggregate &&
         !value->has_subquery && !value->is_random;
}

ExprPtr rounded_constant(const ExprPtr& value) {
  if (value->type == Type::Real || !is_constant_number(value)) return value;
  if (value->query()) return bound::scalar(with_real_constants(value->query()));
  const ExprPtr folded = fold(value);
  if (folded->op != Op::Literal) return bound::cast(value, Type::Real);
  const ExprPtr rounded = bound::nearest_real(folded);
  return rounded == folded ? value : located(rounded, value->range);
}

/// The operands from which a CASE, COALESCE or the like takes its value.
std::vector<std::size_t> branches_of(const ExprPtr& value) {
  const bool picks = bound::is_call(value, "coalesce") || bound::is_call(value, "greatest") ||
                     bound::is_call(value, "least");
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < value->args.size(); ++i) {
    if (picks || (value->op == Op::Case && (i % 2 == 1 || i + 1 == value->args.size()))) {
      places.push_back(i);
    }
  }
  return places;
}

/// A REAL, or a choice among REALs and constants with those rounded. Null for any other value.
ExprPtr as_real_value(const ExprPtr& value) {
  if (value->type == Type::Real) return value;
  if (value->type != Type::Double) return nullptr;
  bool has_real = false;
  Exprs operands = value->args;
  for (const std::size_t i : branches_of(value)) {
    ExprPtr& branch = operands[i];
    if (branch->op == Op::Cast && branch->args[0]->type == Type::Real) {
      has_real = true;
    } else if (is_constant_number(branch)) {
      branch = bound::cast(rounded_constant(branch), Type::Double);
    } else {
      return nullptr;
    }
  }
  return has_real ? bound::with_args(value, std::move(operands)) : nullptr;
}

}  // namespace

QueryPtr with_real_constants(const QueryPtr& query) {
  bound::Query result = *query;
  for (QueryPtr& operand : result.operands) operand = with_real_constants(operand);
  for (bound::Item& item : result.items) {
    // A sort key may repeat the item of a SELECT DISTINCT.
    if (result.distinct && !result.order_by.empty()) break;
    const ExprPtr rounded = rounded_constant(item.expr);
    if (rounded != item.expr) item.expr = bound::cast(rounded, item.expr->type);
  }
  return bound::make(std::move(result));
}

bool round_constants_to_real(Exprs& operands) {
  const auto others = operands.begin() + 1;
  if (const ExprPtr real = as_real_value(operands.front())) {
    if (std::none_of(others, operands.end(), is_constant_number)) return true;
    operands.front() = real;
    std::transform(others, operands.end(), others, rounded_constant);
    return true;
  }
  if (!is_constant_number(operands.front())) return true;
  Exprs reals(operands.size() - 1);
  std::transform(others, operands.end(), reals.begin(), as_real_value);
  if (std::ranges::count(reals, nullptr) > 0) {
    return std::ranges::all_of(reals, std::logical_not<>());
  }
  operands.front() = rounded_constant(operands.front());
  std::ranges::copy(reals, others);
  return true;
}

}  // namespace adql::binding
