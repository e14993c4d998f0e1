// A constant is rounded to REAL before it is compared with one. The binder does that where it knows
// the type. With no schema, the engine is asked. No REAL lies between a constant and its rounding,
// so only a value that equals the rounding needs other treatment:
//
//   mag <= 17.1   becomes   mag <= 17.1 OR (mag is 17.100000381469727 AND mag is a REAL)

#include <algorithm>
#include <utility>

#include "dialects/rewrites/rewrites.h"

namespace adql::bound {
namespace {

bool may_be_real(const ExprPtr& value) {
  const bool is_read = value->op == Op::Column || value->op == Op::Subquery ||
                       value->op == Op::Aggregate || value->op == Op::Case ||
                       value->op == Op::Function;
  return is_read && value->type == Type::Number && value->function() != "sum" &&
         value->function() != "abs" && value->function() != "mod";
}

bool holds_for(Op op, double a, double b) {
  if (a == b) return op == Op::Equal || op == Op::LessEqual || op == Op::GreaterEqual;
  return op == Op::NotEqual || (a < b ? op == Op::Less || op == Op::LessEqual
                                      : op == Op::Greater || op == Op::GreaterEqual);
}

/// The rounding of a literal with a fraction or an exponent, if it differs.
ExprPtr other_as_real(const ExprPtr& constant) {
  const ExprPtr rounded = constant->type == Type::Double ? nearest_real(constant) : constant;
  return rounded == constant ? nullptr : rounded;
}

/// MySQL makes a double of an aggregate or a subquery, so the test goes inside those.
ExprPtr is_real(const ExprPtr& value) {
  const auto flag = [](const ExprPtr& inner) {
    return choose(is_real(inner), integer(1), integer(0));
  };
  if (value->op == Op::Aggregate) {
    return compare(Op::Equal, aggregate("max", Type::Integer, {flag(value->args[0])}), integer(1));
  }
  if (value->query() && value->query()->set_op == SetOp::None && !value->query()->distinct) {
    Query rows = *value->query();
    rows.items.front().expr = flag(rows.items.front().expr);
    return compare(Op::Equal, scalar(make(std::move(rows))), integer(1));
  }
  return function("is real", Type::Condition, {value});
}

ExprPtr and_is_real(const Rewriting& rewriting, const ExprPtr& test) {
  rewriting.note_unknown_type();
  return all_of({test, is_real(test->args[0])});
}

ExprPtr compare_as_real(const Rewriting& rewriting, const ExprPtr& test) {
  const bool constant_first = test->args[0]->op == Op::Literal;
  const ExprPtr& value = test->args[constant_first ? 1 : 0];
  const ExprPtr& constant = test->args[constant_first ? 0 : 1];
  const ExprPtr rounded = may_be_real(value) ? other_as_real(constant) : nullptr;
  if (!rounded) return test;
  double a = std::get<double>(rounded->value());
  double b = std::get<double>(constant->value());
  if (constant_first) std::swap(a, b);
  const bool wanted = holds_for(test->op, a, a);
  if (wanted == holds_for(test->op, a, b)) return test;
  // After `value = rounded`, MariaDB would ask about the constant in place of the value.
  const ExprPtr is_rounding =
      and_is_real(rewriting, operation(Op::Between, Type::Condition, {value, rounded, rounded}));
  return wanted ? any_of({test, is_rounding}) : all_of({test, negation(is_rounding)});
}

ExprPtr between_as_real(const Rewriting& rewriting, const ExprPtr& test) {
  const Exprs halves{compare(Op::GreaterEqual, test->args[0], test->args[1]),
                     compare(Op::LessEqual, test->args[0], test->args[2])};
  const Exprs exact{compare_as_real(rewriting, halves[0]), compare_as_real(rewriting, halves[1])};
  return exact == halves ? test : all_of(exact);
}

ExprPtr in_list_as_real(const Rewriting& rewriting, const ExprPtr& test) {
  if (!may_be_real(test->args[0])) return test;
  Exprs operands{test->args[0]};
  for (const ExprPtr& member : test->args) {
    if (ExprPtr rounded = other_as_real(member)) operands.push_back(std::move(rounded));
  }
  if (operands.size() == 1) return test;
  if (operands.size() == 2) operands.push_back(operands.back());  // Else MariaDB makes it an =.
  return any_of({test, and_is_real(rewriting, with_args(test, std::move(operands)))});
}

ExprPtr nullif_as_real(const Rewriting& rewriting, const ExprPtr& call) {
  const ExprPtr& value = call->args[0];
  if (value->op != Op::Cast) return call;
  const ExprPtr same = compare(Op::Equal, value->args[0], call->args[1]);
  const ExprPtr exact = compare_as_real(rewriting, same);
  return exact == same ? call : choose(exact, null(Type::Null), value);
}

}  // namespace

QueryPtr real_constants(Rewriting& rewriting, const QueryPtr& query) {
  if (!rewriting.dialect.has("is real") || rewriting.origins.guessed.empty()) return query;
  return rewrite_block(
      query,
      [&](const ExprPtr& expr) {
        if (expr->op >= Op::Equal && expr->op <= Op::GreaterEqual)
          return compare_as_real(rewriting, expr);
        if (expr->op == Op::Between) return between_as_real(rewriting, expr);
        if (expr->op == Op::InList) return in_list_as_real(rewriting, expr);
        return is_call(expr, "nullif") ? nullif_as_real(rewriting, expr) : expr;
      },
      holds::unsized_numbers);
}

}  // namespace adql::bound
