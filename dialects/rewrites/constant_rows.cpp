// t CROSS JOIN (SELECT -1 AS k UNION ALL SELECT 1)  ->  (SELECT t.*, EXPLODE(ARRAY(-1, 1)) AS k
// FROM t)
//
// The cell join repeats rows in this way, for which Spark would plan a nested loop.

#include <algorithm>

#include "dialects/rewrites/rewrites.h"

namespace adql::bound {
namespace {

/// The values of a one-column list of constants, or none.
Exprs listed_constants(const RelationPtr& relation) {
  const QueryPtr& query = relation->query;
  if (!query || query->set_op != SetOp::Union || query->distinct) return {};
  Exprs values;
  for (const QueryPtr& row : query->operands) {
    const bool plain = row->items.size() == 1 && !row->from && !row->where && !is_limited(*row);
    if (!plain || row->items[0].expr->op != Op::Literal) return {};
    values.push_back(row->items[0].expr);
  }
  return values;
}

}  // namespace

QueryPtr constant_rows(Rewriting& rewriting, const QueryPtr& query) {
  if (!rewriting.dialect.has("each of") || has_wildcard(rewriting.program, *query)) return query;
  Query result = *query;
  result.from = rewrite(query->from, [&](const RelationPtr& join) {
    if (join->kind != Relation::Kind::Join || join->join != JoinKind::Inner || join->on)
      return join;
    const Exprs values = listed_constants(join->right);
    if (values.empty() || !free_columns(join->left).empty()) return join;
    const ColumnSet used = used_columns(*query);
    ColumnIds kept = provided_columns(join->left);
    std::erase_if(kept, [&](ColumnId id) { return !used.contains(id); });
    const Item each{function("each of", values[0]->type, values),
                    items_of(*join->right->query)[0].name};
    Relation repeated = *enclose(rewriting.program, join->left, kept, {each});
    repeated.columns.back() = join->right->columns.front();
    return make(std::move(repeated));
  });
  return result.from == query->from ? query : make(std::move(result));
}

}  // namespace adql::bound
