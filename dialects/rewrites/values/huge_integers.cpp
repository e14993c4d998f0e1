// SQLite has no integer from 2^63 up. It holds one as a blob of its digits, padded to one width.
// Blobs sort after all numbers, so integers compare, sort and group as they stand.

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "dialects/rewrites/values.h"

namespace adql::bound {

ExprPtr with_huge_as_blobs(const ExprPtr& expr) {
  if (const auto* huge = std::get_if<std::uint64_t>(&expr->value())) {
    return function("huge literal", expr->type, {text(fmt::format("{:>20}", *huge))});
  }
  const Op op = expr->op;
  const bool computes = expr->type == Type::Decimal &&
                        ((op >= Op::Add && op <= Op::Negate) || expr->function() == "sum" ||
                         is_call(expr, "abs") || is_call(expr, "mod"));
  const bool compares =
      (op >= Op::Equal && op <= Op::GreaterEqual) || op == Op::Between || op == Op::InList;
  const auto may_be_double = [](const ExprPtr& operand) {
    return is_floating(operand->type) || operand->type == Type::Number;
  };
  if (!computes && !(compares && std::ranges::any_of(expr->args, may_be_double))) return expr;
  Exprs operands = expr->args;
  for (ExprPtr& operand : operands) {
    if (!may_be_huge(operand->type)) continue;
    operand =
        function(computes ? FunctionId("refuse huge") : "huge to double", operand->type, {operand});
  }
  return with_args(expr, std::move(operands));
}

}  // namespace adql::bound
