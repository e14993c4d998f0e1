// A drop-out is bound as NOT EXISTS, and either stays so or becomes an anti-join: the matches are
// stored and numbered, a plain join lists the numbers that are vetoed, and those are left out.
// Either way, each match's mean position is worked out once, not for each row that might veto it.

#include <algorithm>

#include "compiler/bound/build.h"
#include "compiler/match/steps.h"

namespace adql::match {
namespace {

using namespace bound;

/// The rows that can veto, if `condition` is a drop-out's NOT EXISTS.
QueryPtr vetoes_in(const ExprPtr& condition) {
  if (condition->op != Op::Not || condition->args[0]->op != Op::Exists) return nullptr;
  const QueryPtr& rows = condition->args[0]->query();
  const bool plain =
      rows->from && !is_grouped(*rows) && !ranks_rows(*rows) && free_columns(rows->from).empty();
  return plain && !bounds_in(rows->where).empty() ? rows : nullptr;
}

class VetoedMatches {
 public:
  VetoedMatches(Program& program, const Query& query, const Exprs& vetoes, ExprPtr others)
      : program_(program),
        query_(query),
        candidates_{.from = query.from, .where = std::move(others)} {
    const ColumnIds provided = provided_columns(query.from);
    own_.insert(provided.begin(), provided.end());
    query_.from = nullptr;
    query_.where = nullptr;
    for (const ExprPtr& veto : vetoes) {
      vetoes_.push_back(map_expressions(vetoes_in(veto), [&](const ExprPtr& expr) {
        return replace(expr, [&](const ExprPtr& node) { return column_for_mean(node); });
      }));
    }
    ColumnSet used = used_columns(query_);
    for (const QueryPtr& veto : vetoes_) used.merge(free_columns(veto));
    carried_.assign(used.begin(), used.end());
    std::erase_if(carried_, [&](ColumnId id) { return !own_.contains(id); });
  }

  bool has_means() const { return !means_.empty(); }
  bool can_list_columns() const {
    return std::ranges::none_of(carried_, [&](ColumnId id) { return program_.info(id).wildcard; });
  }

  QueryPtr by_not_exists() {
    Relation rows =
        *enclose(program_, candidates_.from, carried_, candidates_.items, candidates_.where, true);
    std::ranges::copy_backward(means_, rows.columns.end());
    query_.from = make(std::move(rows));
    for (const QueryPtr& veto : vetoes_)
      query_.where = all_of({query_.where, negation(exists(veto))});
    return make(query_);
  }

  QueryPtr by_anti_join() {
    candidates_.items.push_back({row_counter(), "match_row"});
    const WorkTable candidates(program_, "candidates", candidates_, carried_);
    const WorkTable::Use candidate = candidates.use("candidate", carried_);
    query_.from = candidate.relation;
    for (const QueryPtr& veto : vetoes_) {
      const WorkTable::Use vetoed = find_vetoed(candidates, *veto).use("vetoed");
      query_.from = join(JoinKind::Left, query_.from, vetoed.relation,
                         compare(Op::Equal, vetoed["match_row"], candidate["match_row"]));
      query_.where = all_of({query_.where, is_null(vetoed["match_row"])});
    }
    return make(query_);
  }

 private:
  ExprPtr column_for_mean(const ExprPtr& node) {
    const auto name = column_name_of(node);
    if (!name || !is_within(free_columns(node), own_)) return nullptr;
    Items& items = candidates_.items;
    const auto same = [&](const Item& item) { return equal(item.expr, node); };
    const auto index = static_cast<std::size_t>(std::ranges::find_if(items, same) - items.begin());
    if (index == items.size()) {
      items.push_back({node, "mean_" + *name + "_" + std::to_string(index + 1)});
      means_.push_back(program_.add_column(items.back().name, node->type));
    }
    return column(program_, means_[index]);
  }

  WorkTable find_vetoed(const WorkTable& candidates, const Query& vetoes) {
    const WorkTable::Use candidate = candidates.use("candidate", carried_);
    Substitution means;
    for (std::size_t i = 0; i < means_.size(); ++i)
      means[means_[i]] = candidate[candidates_.items[i].name];
    return {program_,
            "vetoed",
            {.distinct = true,
             .items = {{candidate["match_row"], "match_row"}},
             .from = join(JoinKind::Inner, candidate.relation, vetoes.from),
             .where = substitute(vetoes.where, means)},
            {},
            {"match_row"}};
  }

  Program& program_;
  Query query_;
  Query candidates_;  ///< Its items are the means.
  ColumnSet own_;
  ColumnIds means_;
  ColumnIds carried_;
  pool::vector<QueryPtr> vetoes_;
};

}  // namespace

QueryPtr form_dropouts(Program& program, const QueryPtr& query, bool anti_join, Context& context) {
  Exprs vetoes;
  Exprs others;
  for (const ExprPtr& condition : conjuncts(query->where)) {
    (vetoes_in(condition) ? vetoes : others).push_back(condition);
  }
  if (vetoes.empty() || !query->from || !free_columns(query).empty()) return query;
  VetoedMatches matches(program, *query, vetoes, all_of(others));
  if (!matches.can_list_columns()) return query;
  if (!anti_join) return matches.has_means() ? matches.by_not_exists() : query;
  context.explain("anti-join-dropouts", "vetoed matches are listed in a temporary table");
  return matches.by_anti_join();
}

}  // namespace adql::match
