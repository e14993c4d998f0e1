// Some engines round an integer to REAL before they compare it with one, so that 16777217 equals
// 16777216. The binder casts both to double where it knows the types. With no schema, no cast suits
// every type, but rounding can only make a tie, so ties between large numbers are looked at again:
//
//   n < f   becomes   n < f OR (n = f AND n is less than f as a double)

#include <algorithm>

#include "dialects/rewrites/rewrites.h"

namespace adql::bound {
namespace {

/// It is read from a table as it is stored. Arithmetic never gives a REAL.
bool is_read_untyped(const ExprPtr& value) {
  const bool is_read =
      value->op == Op::Column || value->op == Op::Subquery || value->op == Op::Case ||
      value->function().is_one_of({"min", "max", "coalesce", "nullif", "least", "greatest"});
  return is_read && (value->type == Type::Unknown || value->type == Type::Number);
}

bool may_be_integer(const ExprPtr& value) {
  const bool has_the_type =
      is_integer(value->type) || value->type == Type::Unknown || value->type == Type::Number;
  return has_the_type && value->op != Op::Literal && value->op != Op::Parameter &&
         value->function() != "any key";
}

bool may_tie(const ExprPtr& a, const ExprPtr& b) {
  return (is_read_untyped(a) && may_be_integer(b)) || (is_read_untyped(b) && may_be_integer(a));
}

ExprPtr large_number(const ExprPtr& value) {
  return function("large number", Type::Double, {value});
}

/// The sign of a - b. It is 0, and never NULL, for values that are not large numbers.
ExprPtr excess(const ExprPtr& a, const ExprPtr& b) {
  return function("coalesce", Type::Double,
                  {maths("sign", {large_number(a) - large_number(b)}), number(0)});
}

ExprPtr compare_exactly(Op op, const ExprPtr& a, const ExprPtr& b) {
  ExprPtr plain = compare(op, a, b);
  if (!may_tie(a, b)) return plain;
  const ExprPtr settled = compare(op, excess(a, b), number(0));
  if (op == Op::Equal) return all_of({plain, settled});
  const bool takes_ties = op == Op::LessEqual || op == Op::GreaterEqual;
  return takes_ties ? all_of({plain, any_of({compare(Op::NotEqual, a, b), settled})})
                    : any_of({plain, all_of({compare(Op::Equal, a, b), settled})});
}

QueryPtr as_numbers(const QueryPtr& members) {
  Query query = *members;
  for (QueryPtr& operand : query.operands) operand = as_numbers(operand);
  for (Item& item : query.items) item.expr = large_number(item.expr);
  return make(std::move(query));
}

/// The members are named twice, so nested tests would double at each level.
ExprPtr exact_membership(const ExprPtr& test) {
  constexpr std::uint64_t largest_repeated = 300;
  const ExprPtr& sought = test->args[0];
  const QueryPtr& members = test->query();
  bool can_repeat = !members->is_random && members->size <= largest_repeated;
  visit_queries(members, [&](const Query& block) {
    can_repeat &= !ranks_rows(block) && block.set_op != SetOp::Except;
  });
  if (!can_repeat || !may_tie(sought, items_of(*members).front().expr)) return test;
  const ExprPtr is_small = is_null(large_number(sought));
  return all_of({test, any_of({is_small, with_query(with_args(test, {large_number(sought)}),
                                                    as_numbers(members))})});
}

ExprPtr exact_test(const ExprPtr& test) {
  if (test->op == Op::InQuery) return exact_membership(test);
  const Exprs& args = test->args;
  const bool compares = (test->op >= Op::Equal && test->op <= Op::GreaterEqual) ||
                        test->op == Op::Between || test->op == Op::InList;
  const auto ties_with_first = [&](const ExprPtr& other) { return may_tie(args[0], other); };
  if (!compares || std::none_of(args.begin() + 1, args.end(), ties_with_first)) return test;
  if (test->op == Op::Between) {
    return all_of({compare_exactly(Op::GreaterEqual, args[0], args[1]),
                   compare_exactly(Op::LessEqual, args[0], args[2])});
  }
  if (test->op != Op::InList) return compare_exactly(test->op, args[0], args[1]);
  Exprs tests;
  for (std::size_t i = 1; i < args.size(); ++i)
    tests.push_back(compare_exactly(Op::Equal, args[0], args[i]));
  return any_of(tests);
}

}  // namespace

QueryPtr integers_beside_reals(Rewriting& rewriting, const QueryPtr& query) {
  if (!rewriting.dialect.has("large number") || rewriting.context.options.catalog.complete)
    return query;
  return rewrite_block(query, exact_test);
}

}  // namespace adql::bound
