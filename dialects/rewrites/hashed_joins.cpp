// MariaDB hashes a join only on a bare column, and on text only if its type and collation suit.
// Otherwise, with no index, it tries every pair of rows. But it will index a stored subquery.
//
//   a JOIN b ON a.name = b.name
//     -> a JOIN (SELECT b.*, CRC32(name) AS k FROM b) b ON a.name = b.name AND CRC32(a.name) = b.k

#include <algorithm>
#include <utility>

#include "compiler/optimise/rules.h"
#include "dialects/rewrites/rewrites.h"
#include "schema/indexes.h"

namespace adql::bound {
namespace {

/// Trying all pairs with a table of so few rows costs no more than storing the other one.
constexpr std::int64_t few_rows = 200;

bool has_many_rows(const RelationPtr& leaf) {
  if (!leaf->table) return false;
  return leaf->table->row_count ? *leaf->table->row_count > few_rows : leaf->table->temporary;
}

/// Whether the engine can find the rows of `side` that have some value of `key`.
bool can_look_up(const Program& program, const RelationPtr& side, const ExprPtr& key) {
  if (key->type != Type::Text) return key->op == Op::Column;
  for (const RelationPtr& leaf : leaves(side)) {
    if (!leaf->table) continue;
    for (const ColumnId id : free_columns(key)) {
      if (columns_in(leaf).contains(id) &&
          leads_an_index(*leaf->table, program.info(id).column.name)) {
        return true;
      }
    }
  }
  return false;
}

ExprPtr hashable(const ExprPtr& key) {
  return key->type == Type::Text ? function("text hash", Type::BigInt, {key}) : key;
}

RelationPtr hashed(Program& program, const Query& block, const RelationPtr& given) {
  if (given->kind != Relation::Kind::Join) return given;
  Relation join = *given;
  const bool is_inner = join.join == JoinKind::Inner;
  const RelationPtr& driving = join.join == JoinKind::Right ? join.right : join.left;
  RelationPtr& found = join.join == JoinKind::Right ? join.left : join.right;
  if (!has_many_rows(found) || std::ranges::none_of(leaves(driving), has_many_rows)) return given;

  Exprs keys;
  for (const ExprPtr& test : conjuncts(all_of({join.on, is_inner ? block.where : nullptr}))) {
    if (test->op != Op::Equal || test->has_subquery || test->is_random) continue;
    Exprs sides = test->args;
    if (is_of(found, sides[0])) std::swap(sides[0], sides[1]);
    if (!is_of(driving, sides[0]) || !is_of(found, sides[1])) continue;
    if (can_look_up(program, found, sides[1]) ||
        (is_inner && can_look_up(program, driving, sides[0])))
      return given;
    const bool are_text = sides[0]->type == Type::Text && sides[1]->type == Type::Text;
    if (are_text || (is_numeric(sides[0]->type) && is_numeric(sides[1]->type))) keys = sides;
  }
  if (keys.empty()) return given;

  const std::optional<ColumnIds> columns = columns_in_use(program, found, used_columns(block));
  if (!columns) return given;
  found = enclose(program, found, *columns, {{hashable(keys[1]), "join_key"}}, nullptr, true);
  join.on = all_of(
      {join.on, compare(Op::Equal, hashable(keys[0]), column(program, found->columns.back()))});
  return make(std::move(join));
}

}  // namespace

QueryPtr hashed_joins(Rewriting& rewriting, const QueryPtr& query) {
  // A correlated subquery would store the table again for each row.
  if (!rewriting.dialect.has("text hash") || has_unplaced_columns(query->from) ||
      is_correlated(query)) {
    return query;
  }
  return with_from(query, rewrite(query->from, [&](const RelationPtr& part) {
                     return hashed(rewriting.program, *query, part);
                   }));
}

}  // namespace adql::bound
