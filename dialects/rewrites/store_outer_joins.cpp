// DuckDB turns a correlated subquery into joins, and fails in several ways if that holds an outer
// join, even one that uses no outer column. Such a join becomes a temporary table first.

#include <algorithm>
#include <utility>

#include "dialects/rewrites/reshape.h"
#include "dialects/rewrites/rewrites.h"

namespace adql::bound {
namespace {

class OuterJoinStorer {
 public:
  OuterJoinStorer(Program& program, const Query& block)
      : program_(program), used_(used_columns(block)) {}

  RelationPtr in_from(const RelationPtr& relation) {
    if (!relation || !is_troublesome(make(Query{.from = relation}))) {
      if (!relation || relation->kind != Relation::Kind::Join) return relation;
      Relation join = *relation;
      join.left = in_from(join.left);
      join.right = in_from(join.right);
      return make(std::move(join));
    }
    ColumnIds columns = provided_columns(relation);
    std::erase_if(columns, [&](ColumnId id) { return !used_.contains(id); });
    if (std::ranges::any_of(columns, [&](ColumnId id) { return program_.info(id).wildcard; }))
      return relation;
    return stored(enclose(program_, relation, columns, {}));
  }

  ExprPtr in_expression(const ExprPtr& expr) {
    if (!expr->query() || !is_troublesome(expr->query()) || has_wildcard(program_, *expr->query()))
      return expr;
    const RelationPtr table = stored(subquery(program_, expr->query(), "t"));
    return with_query(expr, make(select_columns(program_, table, table->columns)));
  }

 private:
  static bool is_troublesome(const QueryPtr& query) {
    return (query->contents & holds::outer_joins) != 0 && !query->is_random &&
           !is_correlated(query);
  }

  RelationPtr stored(const RelationPtr& derived) {
    Relation table = *derived;
    table.kind = Relation::Kind::Reference;
    table.definition = program_.define("joined", std::exchange(table.query, nullptr), true);
    return make(std::move(table));
  }

  Program& program_;
  ColumnSet used_;
};

}  // namespace

QueryPtr store_outer_joins(Rewriting& rewriting, const QueryPtr& query) {
  if (rewriting.dialect.outer_joins_in_correlated || !is_correlated(query)) return query;
  OuterJoinStorer storer(rewriting.program, *query);
  return rewrite_block(with_from(query, storer.in_from(query->from)),
                       [&](const ExprPtr& expr) { return storer.in_expression(expr); });
}

}  // namespace adql::bound
