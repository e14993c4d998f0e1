// The second form of a drop-out. In place of NOT EXISTS, the matches are stored and numbered, the
// numbers of those that a drop-out vetoes are found by a plain join, and an anti-join removes them.

#include <algorithm>

#include "compiler/bound/build.h"
#include "compiler/match/steps.h"

namespace adql::match {
namespace {

using namespace bound;

/// The rows that can veto, if `condition` is a drop-out's NOT EXISTS.
QueryPtr vetoes_in(const ExprPtr& condition) {
  if (condition->op != Op::Not || condition->args[0]->op != Op::Exists) return nullptr;
  const QueryPtr& rows = condition->args[0]->query;
  const bool plain =
      rows->from && !is_grouped(*rows) && !is_limited(*rows) && free_columns(rows->from).empty();
  return plain && !bounds_in(rows->where).empty() ? rows : nullptr;
}

WorkTable find_vetoed(Program& program, const WorkTable& candidates, const Query& vetoes) {
  const WorkTable::Use candidate = candidates.use("candidate", candidates.carried());
  return {program,
          "vetoed",
          {.distinct = true,
           .items = {{candidate["match_row"], "match_row"}},
           .from = join(JoinKind::Inner, candidate.relation, vetoes.from),
           .where = vetoes.where},
          {},
          {"match_row"}};
}

}  // namespace

QueryPtr use_anti_joins(Program& program, const QueryPtr& query, Context& context) {
  Exprs vetoes;
  Exprs others;
  for (const ExprPtr& condition : conjuncts(query->where)) {
    (vetoes_in(condition) ? vetoes : others).push_back(condition);
  }
  if (vetoes.empty() || !query->from || !free_columns(query).empty()) return query;

  Query result = *query;
  result.from = nullptr;
  result.where = all_of(vetoes);
  const ColumnSet used = used_columns(result);
  // NOT EXISTS has no need to list columns, so it serves where there is no schema.
  if (std::ranges::any_of(used, [&](ColumnId id) { return program.info(id).wildcard; }))
    return query;

  const WorkTable candidates(
      program, "candidates",
      {.items = {{row_number(), "match_row"}}, .from = query->from, .where = all_of(others)},
      {used.begin(), used.end()});
  const WorkTable::Use candidate = candidates.use("candidate", candidates.carried());
  result.from = candidate.relation;
  result.where = nullptr;
  for (const ExprPtr& veto : vetoes) {
    const WorkTable::Use vetoed = find_vetoed(program, candidates, *vetoes_in(veto)).use("vetoed");
    result.from = join(JoinKind::Left, result.from, vetoed.relation,
                       compare(Op::Equal, vetoed["match_row"], candidate["match_row"]));
    result.where = all_of({result.where, is_null(vetoed["match_row"])});
  }
  context.explain("anti-join-dropouts", "vetoed matches are listed in a temporary table");
  return make(std::move(result));
}

}  // namespace adql::match
