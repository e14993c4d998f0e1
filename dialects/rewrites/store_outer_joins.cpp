// DuckDB turns a correlated subquery into joins, and fails in several ways if that holds an outer
// join, even one that uses no outer column. It also computes a subquery that reads a WITH query
// again for each outer row. Each of those becomes a temporary table first.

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
    if (!relation) return relation;
    if (!is_troublesome(make(Query{.from = relation}),
                        relation->kind == Relation::Kind::Subquery)) {
      if (relation->kind != Relation::Kind::Join) return relation;
      Relation join = *relation;
      join.left = in_from(join.left);
      join.right = in_from(join.right);
      return make(std::move(join));
    }
    const std::optional<ColumnIds> columns = columns_in_use(program_, relation, used_);
    return columns ? stored(enclose(program_, relation, *columns, {})) : relation;
  }

  ExprPtr in_expression(const ExprPtr& expr) {
    if (!expr->query() || !is_troublesome(expr->query(), true) ||
        has_wildcard(program_, *expr->query()))
      return expr;
    const RelationPtr table = stored(subquery(program_, expr->query(), "t"));
    return with_query(expr, make(select_columns(program_, table, table->columns)));
  }

 private:
  bool reads_with_query(const QueryPtr& query) const {
    bool found = false;
    visit_queries(query, [&](const Query& block) {
      for (const RelationPtr& leaf : leaves(block.from)) {
        found |= leaf->kind == Relation::Kind::Reference &&
                 !program_.definition(leaf->definition).temporary;
      }
    });
    return found;
  }

  bool is_troublesome(const QueryPtr& query, bool is_subquery) const {
    return !query->is_random && !is_correlated(query) &&
           ((query->contents & holds::outer_joins) != 0 ||
            (is_subquery && reads_with_query(query)));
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
  if (is_limited(*query) && rewriting.dialect.settings.contains("correlated top"))
    rewriting.settings.insert("correlated top");
  OuterJoinStorer storer(rewriting.program, *query);
  return rewrite_block(with_from(query, storer.in_from(query->from)),
                       [&](const ExprPtr& expr) { return storer.in_expression(expr); });
}

}  // namespace adql::bound
