// The SQL that tests for NaN, and what makes such a test needless.

#include <algorithm>
#include <array>
#include <iterator>

#include "dialects/rewrites/nan/nan.h"

namespace adql::bound {
namespace {

/// An integer column that can hold NaN is stored as some other type.
bool is_stored_as_number(const ExprPtr& value) {
  return value->type > Type::BigInt && is_numeric(value->type);
}

/// It is NULL if any operand is.
bool is_strict(const ExprPtr& expr) {
  return propagates_nan(expr) || expr->op == Op::Cast || is_call(expr, "floor") ||
         is_call(expr, "ceiling");
}

}  // namespace

ExprPtr is_nan(const Rewriting& rewriting, const ExprPtr& value) {
  if (value->type == Type::Unknown) rewriting.note_unknown_type();
  return function(is_stored_as_number(value) ? "is nan" : "unknown is nan", Type::Condition,
                  {value});
}

ExprPtr is_not_nan(const Rewriting& rewriting, const ExprPtr& value) {
  // A range bounds an index scan, but a planner misjudges one on a value that has no statistics.
  const char* name = rewriting.origins.stored.contains(value->column) ? "below nan" : "is not nan";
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

bool propagates_nan(const ExprPtr& expr) {
  if (is_integer(expr->type) || !is_numeric(expr->type))
    return expr->op == Op::Cast && may_be_huge(expr->type);
  if ((expr->op >= Op::Add && expr->op <= Op::Negate) || expr->op == Op::Cast) return true;
  if (expr->op == Op::Sql) return expr->name.starts_with("CAST({0} AS ");
  if (is_call(expr, "power")) return expr->in_domain && constant_number(expr->args[1]) == 2.0;
  constexpr std::array names{"abs", "atan", "atan2", "cos", "degrees", "radians", "sin", "sqrt"};
  return std::ranges::any_of(names, [&](const char* name) { return is_call(expr, name); });
}

const ColumnSet& NullRejection::columns_of(const ExprPtr& condition) {
  const auto known = known_.find(condition);
  return known != known_.end() ? known->second
                               : known_.emplace(condition, find(condition)).first->second;
}

/// For a value, these are the columns that cannot be NULL unless it is.
ColumnSet NullRejection::find(const ExprPtr& expr) {
  const Op op = expr->op;
  const Exprs& args = expr->args;
  if (op == Op::Column) return {expr->column};
  if (!expr->has_column) return {};
  if (op == Op::InList || op == Op::InQuery) return columns_of(args[0]);
  if (op == Op::Not) return args[0]->op == Op::IsNull ? columns_of(args[0]->args[0]) : ColumnSet{};
  ColumnSet found;
  if (op == Op::Or) {
    found = columns_of(args[0]);
    for (const ExprPtr& arg : args) {
      std::erase_if(found, [&](ColumnId id) { return !columns_of(arg).contains(id); });
    }
    return found;
  }
  const bool needs_all = (op >= Op::Equal && op <= Op::And) || op == Op::Between ||
                         (op == Op::Case && args.size() == 2) ||
                         (is_strict(expr) && args[0]->type != Type::Condition);
  if (!needs_all) return found;
  for (const ExprPtr& arg : args)
    std::ranges::copy(columns_of(arg), std::inserter(found, found.end()));
  return found;
}

}  // namespace adql::bound
