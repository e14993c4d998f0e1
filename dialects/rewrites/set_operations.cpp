// INTERSECT and EXCEPT, with ALL or without, from what the engine has. Each form names an operand
// once, and takes NULLs to be equal.

#include <algorithm>

#include "dialects/rewrites/reshape.h"
#include "dialects/rewrites/rewrites.h"

namespace adql::bound {
namespace {

/// a EXCEPT b EXCEPT c is a EXCEPT (b UNION ALL c), with ALL or without.
pool::vector<QueryPtr> sides_of(const Query& operation) {
  const pool::vector<QueryPtr>& operands = operation.operands;
  if (operation.set_op == SetOp::Intersect) return operands;
  return {operands.front(), union_all({operands.begin() + 1, operands.end()})};
}

Exprs item_values(const Query& query) {
  Exprs values;
  for (const Item& item : query.items) values.push_back(item.expr);
  return values;
}

/// The rows of all sides, each with the number of its side last.
QueryPtr tagged_rows(Program& program, pool::vector<QueryPtr> sides) {
  for (std::size_t i = 0; i < sides.size(); ++i) {
    const Query& side = *sides[i];
    Query rows = side.set_op == SetOp::None ? side : wrapped(program, sides[i]);
    rows.items.push_back({integer(static_cast<std::int64_t>(i)), "side"});
    sides[i] = make(std::move(rows));
  }
  return union_all(std::move(sides));
}

/// Groups tagged rows by all but their tag, which it returns.
ExprPtr group_by_row(Query& rows) {
  ExprPtr side = rows.items.back().expr;
  rows.items.pop_back();
  rows.group_by = item_values(rows);
  return side;
}

ExprPtr rows_from(const ExprPtr& side, std::size_t number) {
  const ExprPtr is_side = compare(Op::Equal, side, integer(static_cast<std::int64_t>(number)));
  return aggregate("count", Type::BigInt, {choose(is_side, integer(1))});
}

Query by_grouping(Program& program, const Query& operation) {
  const pool::vector<QueryPtr> sides = sides_of(operation);
  Query rows = wrapped(program, tagged_rows(program, sides));
  const ExprPtr side = group_by_row(rows);
  Exprs tests;
  for (std::size_t i = 0; i < sides.size(); ++i) {
    const bool wanted = i == 0 || operation.set_op == SetOp::Intersect;
    tests.push_back(compare(wanted ? Op::Greater : Op::Equal, rows_from(side, i), integer(0)));
  }
  rows.having = all_of(tests);
  return rows;
}

QueryPtr without_all(Rewriting& rewriting, const Query& operation) {
  const bool is_native = rewriting.dialect.set_operations != Dialect::SetOperations::UnionOnly;
  return make(is_native ? operation : by_grouping(rewriting.program, operation));
}

/// With its repeats numbered, the nth copy of a row meets only the nth copy on the other side.
Query by_numbering(Rewriting& rewriting, const Query& operation) {
  Program& program = rewriting.program;
  Query numbered{.set_op = operation.set_op, .distinct = true};
  for (const QueryPtr& side : sides_of(operation)) {
    Query rows = wrapped(program, side);
    rows.items.push_back({row_number(item_values(rows), {}), "copy"});
    numbered.operands.push_back(make(std::move(rows)));
  }
  Query result = wrapped(program, without_all(rewriting, numbered));
  result.items.pop_back();
  return result;
}

/// Counts the copies of each row, then makes that many by a join with the numbers from 1 up.
Query by_counting(Rewriting& rewriting, const Query& operation) {
  Program& program = rewriting.program;
  const pool::vector<QueryPtr> sides = sides_of(operation);
  Query all = wrapped(program, tagged_rows(program, sides));
  if (is_correlated(all.from->query)) {
    rewriting.cannot_express(operation.range, "a correlated INTERSECT ALL or EXCEPT ALL");
  }
  all.items.push_back({row_counter(), "number"});
  const std::size_t width = all.items.size() - 2;
  Query groups = defined(program, make(std::move(all)), "sides", true);
  program.definitions.back().indexes = {{width + 1}};
  const RelationPtr numbers = reference(program, groups.from->definition, "numbers");

  groups.items.pop_back();
  const ExprPtr side = group_by_row(groups);
  if (operation.set_op == SetOp::Except) {
    groups.items.push_back({rows_from(side, 0) - rows_from(side, 1), "copies"});
  } else {
    for (std::size_t i = 0; i < sides.size(); ++i)
      groups.items.push_back({rows_from(side, i), "copies"});
  }
  Query result = wrapped(program, make(std::move(groups)));
  Exprs tests;
  for (; result.items.size() > width; result.items.pop_back()) {
    tests.push_back(
        compare(Op::LessEqual, column(program, numbers->columns.back()), result.items.back().expr));
  }
  result.from = join(JoinKind::Inner, result.from, numbers, all_of(tests));
  return result;
}

/// PostgreSQL would take NULL UNION NULL for text before it came to the operand that has a type.
bool starts_with_bare_nulls(const Query& operation) {
  if (operation.set_op != SetOp::Union || operation.operands.size() < 3 ||
      operation.operands.size() > 50)
    return false;
  const auto is_bare = [](const Item& item) {
    const Type type = item.expr->type;
    return item.expr->op == Op::Literal &&
           (type == Type::Null || type == Type::Unknown || type == Type::Number);
  };
  return std::ranges::any_of(items_of(*operation.operands[0]), is_bare) &&
         std::ranges::any_of(items_of(*operation.operands[1]), is_bare);
}

}  // namespace

QueryPtr set_operations(Rewriting& rewriting, const QueryPtr& query) {
  using enum Dialect::SetOperations;
  const Dialect::SetOperations support = rewriting.dialect.set_operations;
  if (rewriting.dialect.typed_nulls && starts_with_bare_nulls(*query)) {
    Query rest = *query;
    rest.operands.erase(rest.operands.begin());
    Query whole = *query;
    whole.operands = {query->operands.front(), set_operations(rewriting, make(std::move(rest)))};
    return make(std::move(whole));
  }
  if (query->set_op == SetOp::None || query->set_op == SetOp::Union || support == Any ||
      (support == WithoutAll && query->distinct)) {
    return query;
  }
  rewriting.require_known_columns(*query, "to express this INTERSECT or EXCEPT");
  if (query->distinct) return without_all(rewriting, *query);
  return make(rewriting.dialect.target.window_functions ? by_numbering(rewriting, *query)
                                                        : by_counting(rewriting, *query));
}

}  // namespace adql::bound
