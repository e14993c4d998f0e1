// a LEFT JOIN (SELECT 1 AS one FROM b) t  ->  the same, with the subquery behind an optimisation
// barrier.
//
// Once MySQL has merged such a subquery, it may compute `one IS NULL` as if no row could be absent.
// The same goes for COALESCE(x, 1). SQLite computes a scalar subquery there once, and from the
// first row that has no partner it gives NULL for all rows.

#include <algorithm>

#include "dialects/rewrites/rewrites.h"

namespace adql::bound {
namespace {

/// Past this many subqueries, it is cheaper to add a barrier than to look.
constexpr int deepest_search = 4;

/// Whether it could be other than NULL when all its columns are NULL.
bool outlives_its_row(const ExprPtr& value) {
  if (value->op == Op::Column) return false;
  return !is_strict(*value) || std::ranges::all_of(value->args, outlives_its_row);
}

bool is_spoilt_by_merging(const Dialect& dialect, const ExprPtr& item) {
  return (!dialect.nulls_merged_constants && outlives_its_row(item)) ||
         (!dialect.merges_optional_subqueries && item->has_subquery);
}

bool may_merge_wrongly(const Rewriting& rewriting, const RelationPtr& leaf, int depth = 0) {
  const Program& program = rewriting.program;
  if (leaf->table || (!leaf->query && program.definition(leaf->definition).temporary)) return false;
  const Query& rows = leaf->query ? *leaf->query : *program.definition(leaf->definition).query;
  if (rows.is_barrier || rows.set_op != SetOp::None || ranks_rows(rows)) return false;
  return depth == deepest_search ||
         std::ranges::any_of(rows.items,
                             [&](const Item& item) {
                               return is_spoilt_by_merging(rewriting.dialect, item.expr);
                             }) ||
         std::ranges::any_of(leaves(rows.from), [&](const RelationPtr& inner) {
           return may_merge_wrongly(rewriting, inner, depth + 1);
         });
}

}  // namespace

QueryPtr optional_constants(Rewriting& rewriting, const QueryPtr& query) {
  const Dialect& dialect = rewriting.dialect;
  const bool merges_rightly = dialect.nulls_merged_constants && dialect.merges_optional_subqueries;
  if (merges_rightly && dialect.filters_grouped_constants) return query;
  Program& program = rewriting.program;
  const RelationRewrite add_barrier = [&](const RelationPtr& leaf) {
    if (leaf->kind == Relation::Kind::Join || !may_merge_wrongly(rewriting, leaf)) return leaf;
    if (!leaf->query) return enclose(program, leaf, leaf->columns, {}, nullptr, true);
    Query rows = *leaf->query;
    rows.is_barrier = true;
    return with_query(leaf, make(std::move(rows)));
  };
  const RelationPtr from = rewrite(query->from, [&](const RelationPtr& part) {
    // MariaDB can crash if it pushes a condition on a constant into groups.
    if (!dialect.filters_grouped_constants && part->query && !part->query->group_by.empty() &&
        std::ranges::any_of(part->query->items, is_constant, &Item::expr)) {
      return add_barrier(part);
    }
    if (merges_rightly || part->join == JoinKind::Inner) return part;
    Relation outer = *part;
    RelationPtr& optional = outer.join == JoinKind::Left ? outer.right : outer.left;
    optional = rewrite(optional, add_barrier);
    return make(std::move(outer));
  });
  return with_from(query, from);
}

}  // namespace adql::bound
