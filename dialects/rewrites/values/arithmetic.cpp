// Integers have 64 bits and overflow is an error; their quotient is cut; x / 0 is NULL.

#include <algorithm>
#include <cmath>

#include "dialects/rewrites/values.h"

namespace adql::bound {
namespace {

bool is_operator(const ExprPtr& expr) {
  return expr->op >= Op::Add && expr->op <= Op::Negate;
}

bool is_check(const ExprPtr& expr) {
  return expr->function().is_one_of({"checked integer", "checked number", "checked double"});
}

/// No more than this many bits hold the magnitude of an integer. It looks `depth` levels down.
int magnitude_bits(const ExprPtr& expr, int depth = 8) {
  const auto of = [&](std::size_t i) { return magnitude_bits(expr->args[i], depth - 1); };
  if (const auto value = constant_number(expr)) return std::ilogb(std::abs(*value) + 0.5) + 1;
  if (depth == 0) return is_operator(expr) ? 64 : 63;
  if (expr->op == Op::Add || expr->op == Op::Subtract) return std::max(of(0), of(1)) + 1;
  if (expr->op == Op::Multiply) return of(0) + of(1);
  if (expr->op == Op::Negate || expr->op == Op::Divide || is_call(expr, "divide integers")) {
    return of(0);
  }
  if (is_call(expr, "mod")) return of(1);
  if (expr->function().is_one_of({"count", "count rows", "row_number", "row counter"})) return 44;
  if (expr->type == Type::Boolean) return 1;
  return expr->type == Type::SmallInt ? 15 : expr->type == Type::Integer ? 31 : 63;
}

/// Whether the engine is sure to compute it in 64 bits.
bool is_wide(const Rewriting& rewriting, const ExprPtr& expr) {
  if (may_be_huge(expr->type)) return true;
  if (expr->op == Op::Literal) return magnitude_bits(expr) > 32;
  if (expr->op == Op::Column) {
    const ColumnOrigins& origins = rewriting.origins;
    return origins.wide.contains(expr->column()) ||
           (expr->type == Type::BigInt && origins.stored.contains(expr->column()));
  }
  if (expr->op == Op::Aggregate) return expr->function() != "min" && expr->function() != "max";
  if (expr->op == Op::Sql) return expr->function() == "cast" && expr->type == Type::BigInt;
  if (expr->op == Op::Add || expr->op == Op::Subtract || expr->op == Op::Multiply) return true;
  return (expr->op == Op::Negate || is_call(expr, "abs")) && is_wide(rewriting, expr->args[0]);
}

Exprs with_one_wide(const Rewriting& rewriting, Exprs operands) {
  const auto wide = [&](const ExprPtr& operand) { return is_wide(rewriting, operand); };
  if (!rewriting.dialect.narrow_integers || std::ranges::any_of(operands, wide)) return operands;
  ExprPtr& chosen = is_integer(operands.back()->type) && !is_integer(operands.front()->type)
                        ? operands.back()
                        : operands.front();
  chosen = widened(rewriting, chosen);
  return operands;
}

/// Transact-SQL computes in single precision unless an operand is a double.
Exprs with_no_real(const Rewriting& rewriting, Exprs operands) {
  if (!rewriting.dialect.has("real as double")) return operands;
  for (ExprPtr& operand : operands) {
    const bool is_computed =
        (is_operator(operand) && operand->op != Op::Negate) || is_call(operand, "mod numbers");
    if ((operand->type == Type::Number || operand->type == Type::Unknown) && !is_computed)
      operand = function("real as double", operand->type, {operand});
  }
  return operands;
}

ExprPtr nonzero(const ExprPtr& divisor, bool in_domain) {
  if (in_domain || constant_number(divisor).value_or(0) != 0) return divisor;
  return function("nullif", divisor->type, {divisor, integer(0)});
}

/// A zero that is an integer exactly if all the columns in `operands` are integers.
ExprPtr typed_zero(const Exprs& operands) {
  ExprPtr zero;
  const auto is_leaf = [](const ExprPtr& node) {
    return !is_operator(node) && !is_check(node) && !is_call(node, "divide numbers") &&
           !is_call(node, "mod numbers") && !is_call(node, "abs") &&
           !(is_call(node, "nullif") && node->args[1]->op == Op::Literal);
  };
  for (const ExprPtr& leaf : find_all(operands, is_leaf)) {
    if (is_integer(leaf->type)) continue;
    const ExprPtr term = operation(Op::Multiply, Type::Number, {leaf, integer(0)});
    zero = zero ? operation(Op::Add, Type::Number, {zero, term}) : term;
  }
  return zero ? zero : integer(0);
}

ExprPtr divide_numbers(const Rewriting& rewriting, const ExprPtr& division, Exprs operands) {
  const ColumnOrigins& origins = rewriting.origins;
  if (rewriting.dialect.has("divide numbers")) {
    operands.push_back(typed_zero(operands));
    // A quotient of integers is then a decimal, which passes for neither kind.
    const Exprs blurred = find_all({operands.back()}, [&](const ExprPtr& node) {
      return is_call(node, "divide numbers") || origins.quotients.contains(node->column());
    });
    if (!blurred.empty()) rewriting.needs_schema(division, "to divide a quotient again");
    rewriting.note_unknown_type();
    return function("divide numbers", Type::Number, operands);
  }
  // Where types go with values, that of a branch that is not taken leaves no trace.
  const auto is_choice = [](const ExprPtr& node) {
    return !is_integer(node->type) && (node->op == Op::Case || is_call(node, "coalesce"));
  };
  if (rewriting.dialect.has("checked number") && !find_all(operands, is_choice).empty()) {
    rewriting.needs_schema(division, "to tell whether this divides integers");
  }
  const auto is_sum = [&](const ExprPtr& node) {
    return (node->function() == "sum" && node->type != Type::Double) ||
           origins.sums.contains(node->column());
  };
  if (rewriting.dialect.has("divide sums") && !find_all(operands, is_sum).empty()) {
    rewriting.note_unknown_type();
    return function("divide sums", Type::Number, operands);
  }
  if (rewriting.dialect.has("divide any")) return function("divide any", Type::Number, operands);
  if (rewriting.dialect.spellings("divide integers").plain->source() != "{0} / {1}") {
    rewriting.needs_schema(division, "to tell whether this divides integers");
  }
  return with_args(division, operands);
}

/// Overflow shows at the top of a tree of operators, so only the top is checked.
Exprs unchecked(Exprs operands, bool& had_check) {
  for (ExprPtr& operand : operands) {
    had_check |= is_check(operand);
    if (is_check(operand)) operand = operand->args.front();
  }
  return operands;
}

/// The function that stands in for the operator, if its result could be too large for a double.
FunctionId checked_operator(const Expr& expr) {
  if (expr.in_domain || expr.op == Op::Negate) return {};
  const auto size_of = [&](std::size_t i) {
    return std::abs(constant_number(expr.args[i]).value_or(NAN));
  };
  const auto has_constant_below = [&](double most) {
    return size_of(0) <= most || size_of(1) <= most;
  };
  if (expr.op == Op::Divide) return size_of(1) >= 1 ? FunctionId() : "divide doubles";
  if (expr.op == Op::Multiply) return has_constant_below(1) ? FunctionId() : "multiply doubles";
  if (has_constant_below(1e290)) return {};
  return expr.op == Op::Add ? FunctionId("add doubles") : "subtract doubles";
}

ExprPtr double_operator(const Dialect& dialect, const ExprPtr& expr) {
  Exprs operands = expr->args;
  if (expr->op == Op::Divide) operands[1] = nonzero(operands[1], expr->in_domain);
  if (dialect.has("add doubles") && dialect.has(checked_operator(*expr)))
    return function(checked_operator(*expr), expr->type, operands);
  const ExprPtr result = with_args(expr, operands);
  const bool extreme = std::ranges::any_of(operands, [](const ExprPtr& operand) {
    const double value = constant_number(operand).value_or(0);
    return is_check(operand) || (value != 0 && std::abs(std::ilogb(value)) > 300);
  });
  return extreme && !expr->in_domain ? checked_double(dialect, result) : result;
}

ExprPtr exact_operator(const Rewriting& rewriting, const ExprPtr& expr) {
  const Dialect& dialect = rewriting.dialect;
  const bool integers = is_integer(expr->type);
  bool had_check = false;
  const Exprs given = expr->op == Op::Negate ? expr->args : with_no_real(rewriting, expr->args);
  Exprs operands = unchecked(given, had_check);
  ExprPtr result;
  if (expr->op == Op::Divide) {
    // Only a division by -1 can outgrow its operands.
    if (constant_number(operands[1]).value_or(-1) == -1) {
      operands = with_one_wide(rewriting, operands);
    }
    operands[1] = nonzero(given[1], expr->in_domain);
    result = integers ? function("divide integers", expr->type, operands)
                      : divide_numbers(rewriting, expr, operands);
  } else {
    if (expr->type == Type::Number && dialect.narrow_integers) rewriting.note_unknown_type();
    result = with_args(expr, with_one_wide(rewriting, operands));
  }
  if (!dialect.has("checked integer")) return result;
  if (!had_check && (expr->in_domain || magnitude_bits(result) <= 63)) return result;
  if (integers) return function("checked integer", expr->type, {result});
  if (expr->type != Type::Decimal) rewriting.note_unknown_type();
  return function("checked number", expr->type, {result, typed_zero(operands)});
}

ExprPtr remainder_of(const Rewriting& rewriting, const ExprPtr& call) {
  const Exprs operands = with_no_real(rewriting, call->args);
  const ExprPtr& dividend = operands[0];
  const ExprPtr divisor = nonzero(operands[1], call->in_domain);
  if (is_integer(call->type) ||
      (call->type == Type::Decimal && rewriting.dialect.type_names.contains(Type::Decimal))) {
    return function("mod", call->type, {dividend, divisor});
  }
  if (!is_floating(call->type)) {
    if (call->type != Type::Decimal) rewriting.note_unknown_type();
    return function("mod numbers", call->type, {dividend, divisor});
  }
  const auto& exact = rewriting.dialect.spellings("mod doubles").plain;
  const bool native = exact && !exact->has_steps();
  if (call->in_domain && !native) {
    return dividend - divisor * function("truncate", Type::Double, {dividend / divisor});
  }
  return function("mod doubles", call->type, {dividend, divisor});
}

/// A count outside 0 to 63 is out of the domain.
ExprPtr shift(const Rewriting& rewriting, const ExprPtr& call) {
  const ExprPtr& count = call->args[1];
  const double known = constant_number(count).value_or(-1);
  ExprPtr valid = count;
  if (!call->in_domain && (known < 0 || known > 63)) {
    valid =
        choose(operation(Op::Between, Type::Condition, {count, integer(0), integer(63)}), count);
  }
  if (rewriting.dialect.narrow_integers && valid->op != Op::Literal) {
    valid = plain_cast(rewriting.dialect, valid, Type::Integer);
  }
  return with_args(call, {widened(rewriting, call->args[0]), valid});
}

}  // namespace

ExprPtr widened(const Rewriting& rewriting, const ExprPtr& value) {
  const Dialect& dialect = rewriting.dialect;
  if (!dialect.narrow_integers || is_wide(rewriting, value)) return value;
  if (is_integer(value->type)) return plain_cast(dialect, value, Type::BigInt);
  return operation(Op::Add, value->type, {value, plain_cast(dialect, integer(0), Type::BigInt)});
}

ExprPtr checked_double(const Dialect& dialect, const ExprPtr& value) {
  return dialect.has("checked double") ? function("checked double", Type::Double, {value}) : value;
}

ExprPtr lower_arithmetic(const Rewriting& rewriting, const ExprPtr& expr) {
  if (is_operator(expr)) {
    return is_floating(expr->type) ? double_operator(rewriting.dialect, expr)
                                   : exact_operator(rewriting, expr);
  }
  if (expr->op != Op::Function) return nullptr;
  if (expr->function() == "mod") return remainder_of(rewriting, expr);
  if (expr->function().is_one_of({"shift_left", "shift_right"})) return shift(rewriting, expr);
  if (expr->function().is_one_of({"bit_and", "bit_or", "bit_xor", "bit_not"}))
    return with_args(expr, with_one_wide(rewriting, expr->args));
  if (expr->function() == "abs" && !is_floating(expr->type)) {
    return with_args(expr, {widened(rewriting, expr->args[0])});
  }
  return nullptr;
}

}  // namespace adql::bound
