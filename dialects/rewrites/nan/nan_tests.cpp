// The SQL that tests for NaN, and the operations that need no such test.

#include <algorithm>
#include <array>

#include "dialects/rewrites/nan/nan.h"

namespace adql::bound {
namespace {

/// An integer column that can hold NaN is stored as some other type.
bool is_stored_as_number(const ExprPtr& value) {
  return value->type > Type::BigInt && is_numeric(value->type);
}

}  // namespace

ExprPtr is_nan(const Rewriting& rewriting, const ExprPtr& value) {
  if (value->type == Type::Unknown) rewriting.note_unknown_type();
  return function(is_stored_as_number(value) ? FunctionId("is nan") : "unknown is nan",
                  Type::Condition, {value});
}

ExprPtr is_not_nan(const Rewriting& rewriting, const ExprPtr& value) {
  // A range bounds an index scan, but a planner misjudges one on a value that has no statistics.
  const FunctionId name =
      rewriting.origins.stored.contains(value->column()) ? FunctionId("below nan") : "is not nan";
  return is_stored_as_number(value) && rewriting.dialect.has(name)
             ? function(name, Type::Condition, {value})
             : negation(is_nan(rewriting, value));
}

ExprPtr nan_to_null(const Rewriting& rewriting, const ExprPtr& value) {
  if (is_floating(value->type) && rewriting.dialect.has("nan to null")) {
    return function("nan to null", value->type, {value});
  }
  return choose(is_not_nan(rewriting, value), value);
}

bool propagates_nan(const Dialect& dialect, const ExprPtr& expr) {
  if (is_integer(expr->type) || !is_numeric(expr->type))
    return expr->op == Op::Cast && may_be_huge(expr->type);
  if ((expr->op >= Op::Add && expr->op <= Op::Negate) || expr->op == Op::Cast) return true;
  if (expr->op == Op::Sql || is_call(expr, "cast")) return expr->function() == "cast";
  // Where it needs a guard, as on Spark, FLOOR gives an integer.
  if (is_call(expr, "floor")) return !dialect.spellings("floor").or_null;
  if (is_call(expr, "power")) return expr->in_domain && constant_number(expr->args[1]) == 2.0;
  return expr->function().is_one_of(
      {"abs", "atan", "atan2", "cos", "degrees", "radians", "sin", "sqrt"});
}

}  // namespace adql::bound
