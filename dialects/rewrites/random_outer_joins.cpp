// MariaDB tests the conditions of an outer join more than once, and loses a row if RAND makes the
// answers differ. DuckDB runs most outer joins quickly only as lateral subqueries, where rows with
// equal values would share their random numbers. An inner join has neither fault.
//
//   a LEFT JOIN b ON c
//     -> kept LEFT JOIN (SELECT n, b.* FROM kept JOIN b ON c) pairs ON kept.n = pairs.n
//
// Here `kept` is a temporary table of the rows of a, each with its number n.

#include <utility>

#include "compiler/match/steps.h"
#include "compiler/optimise/rules.h"
#include "dialects/rewrites/rewrites.h"

namespace adql::bound {
namespace {

bool joins_at_random(const RelationPtr& rows) {
  return rows->kind == Relation::Kind::Join &&
         ((rows->on && rows->on->is_random) || joins_at_random(rows->left) ||
          joins_at_random(rows->right));
}

bool is_unsound(const Dialect& dialect, const Relation& left_join) {
  if (dialect.draws_once_in_outer_joins) return left_join.on && draws_for_each_row(left_join.on);
  return (left_join.on && left_join.on->is_random) || joins_at_random(left_join.right);
}

RelationPtr through_inner_join(Rewriting& rewriting, const Query& block, const RelationPtr& given) {
  Program& program = rewriting.program;
  Relation outer = *given;
  if (outer.join == JoinKind::Right) {
    std::swap(outer.left, outer.right);
    outer.join = JoinKind::Left;
  }
  if (outer.join != JoinKind::Left || outer.one_to_one || !is_unsound(rewriting.dialect, outer))
    return given;
  const ColumnSet used = used_columns(block);
  const std::optional<ColumnIds> kept_columns = columns_in_use(program, outer.left, used);
  const std::optional<ColumnIds> found_columns = columns_in_use(program, outer.right, used);
  const bool knows_columns = kept_columns && found_columns && !has_unplaced_columns(block.from);
  if (!knows_columns || !free_columns(outer.left).empty()) {
    if (rewriting.dialect.draws_once_in_outer_joins) return given;  // It is only slow.
    rewriting.cannot_express(outer.range, "RAND in a condition of this outer join",
                             knows_columns ? "" : "give --schema or --db");
  }

  const match::WorkTable rows(
      program, "kept", {.items = {{row_counter(), "kept_row"}}, .from = outer.left}, *kept_columns);
  const match::WorkTable::Use kept = rows.use("kept", *kept_columns);
  const match::WorkTable::Use paired = rows.use("paired");
  const RelationPtr pairs =
      join(JoinKind::Inner, paired.relation, outer.right, substitute(outer.on, paired.carried));
  outer.left = kept.relation;
  outer.right = enclose(program, pairs, *found_columns, {{paired["kept_row"], "kept_row"}});
  outer.on = compare(Op::Equal, kept["kept_row"], column(program, outer.right->columns.back()));
  return make(std::move(outer));
}

}  // namespace

QueryPtr random_outer_joins(Rewriting& rewriting, const QueryPtr& query) {
  const Dialect& dialect = rewriting.dialect;
  if (!query->is_random || (dialect.hashes_any_outer_join && dialect.draws_once_in_outer_joins))
    return query;
  return with_from(query, rewrite(query->from, [&](const RelationPtr& part) {
                     return through_inner_join(rewriting, *query, part);
                   }));
}

}  // namespace adql::bound
