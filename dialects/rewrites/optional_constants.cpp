// a LEFT JOIN (SELECT 1 AS one FROM b) t  ->  the same, with the subquery behind an optimisation
// barrier.
//
// Once MySQL has merged such a subquery, it may compute `one IS NULL` as if no row could be absent.
// The same goes for COALESCE(x, 1).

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

bool may_merge_constants(const Program& program, const RelationPtr& leaf, int depth = 0) {
  if (leaf->table || (!leaf->query && program.definition(leaf->definition).temporary)) return false;
  const Query& rows = leaf->query ? *leaf->query : *program.definition(leaf->definition).query;
  if (rows.is_barrier || rows.set_op != SetOp::None || is_limited(rows)) return false;
  return depth == deepest_search ||
         std::ranges::any_of(rows.items, outlives_its_row, &Item::expr) ||
         std::ranges::any_of(leaves(rows.from), [&](const RelationPtr& inner) {
           return may_merge_constants(program, inner, depth + 1);
         });
}

}  // namespace

QueryPtr optional_constants(Rewriting& rewriting, const QueryPtr& query) {
  const Dialect& dialect = rewriting.dialect;
  if (dialect.nulls_merged_constants && dialect.filters_grouped_constants) return query;
  Program& program = rewriting.program;
  const RelationRewrite add_barrier = [&](const RelationPtr& leaf) {
    if (leaf->kind == Relation::Kind::Join || !may_merge_constants(program, leaf)) return leaf;
    if (!leaf->query) return enclose(program, leaf, leaf->columns, {}, nullptr, true);
    Query rows = *leaf->query;
    rows.is_barrier = true;
    return with_query(leaf, make(std::move(rows)));
  };
  Query result = *query;
  result.from = rewrite(query->from, [&](const RelationPtr& part) {
    // MariaDB can crash if it pushes a condition on a constant into groups.
    if (!dialect.filters_grouped_constants && part->query && !part->query->group_by.empty() &&
        std::ranges::any_of(part->query->items, is_constant, &Item::expr)) {
      return add_barrier(part);
    }
    if (dialect.nulls_merged_constants || part->join == JoinKind::Inner) return part;
    Relation outer = *part;
    RelationPtr& optional = outer.join == JoinKind::Left ? outer.right : outer.left;
    optional = rewrite(optional, add_barrier);
    return make(std::move(outer));
  });
  return result.from == query->from ? query : make(std::move(result));
}

}  // namespace adql::bound
