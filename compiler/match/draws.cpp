// An engine may run a subquery again for each row that it is joined to, or a search may read it
// twice. So a member's table with random offsets is stored before it is matched.

#include <algorithm>

#include "compiler/bound/build.h"
#include "compiler/match/join_list.h"
#include "compiler/match/steps.h"

namespace adql::match {
namespace {

using namespace bound;

/// Moves into `rows` those conditions on `table` alone that do not read a random value.
void take_steady_conditions(const Relation& table, Query& rows, Exprs& conditions) {
  if (!rows.from || is_grouped(rows) || ranks_rows(rows)) return;
  Substitution steady;
  for (std::size_t i = 0; i < rows.items.size(); ++i) {
    if (!rows.items[i].expr->is_random) steady[table.columns[i]] = rows.items[i].expr;
  }
  std::erase_if(conditions, [&](const ExprPtr& condition) {
    const auto is_steady = [&](ColumnId id) { return steady.contains(id); };
    if (condition->is_random || !std::ranges::all_of(free_columns(condition), is_steady))
      return false;
    rows.where = all_of({rows.where, substitute(condition, steady)});
    return true;
  });
}

}  // namespace

QueryPtr store_draws(Program& program, const QueryPtr& query, Context& /*context*/) {
  if (!query->is_random || matches_of(*query).empty()) return query;
  JoinList joins = list_joins(*query);
  const auto store = [&](const RelationPtr& table, Exprs& conditions) {
    if (!table->query || !table->query->is_random || !free_columns(table).empty()) return table;
    Query rows = *table->query;
    rows.is_barrier = false;
    take_steady_conditions(*table, rows, conditions);
    Relation stored = *table;
    stored.kind = Relation::Kind::Reference;
    stored.query = nullptr;
    stored.definition = program.define(table->alias + "_drawn", make(std::move(rows)), true);
    return make(std::move(stored));
  };
  for (RelationPtr& unit : joins.units) unit = store(unit, joins.conditions);
  Query result = *query;
  assemble_joins(joins, result);
  Exprs none;
  result.from = rewrite(result.from, [&](const RelationPtr& table) { return store(table, none); });
  return make(std::move(result));
}

}  // namespace adql::match
