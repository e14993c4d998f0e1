#include "compiler/sky/unions.h"

#include <algorithm>
#include <span>

#include "compiler/sky/pairing.h"

namespace adql::sky {
namespace {

constexpr std::size_t most_alternatives = 16;

bool has_bound(const Exprs& conditions, const ColumnSet& left, const ColumnSet& right) {
  return std::ranges::any_of(bounds_in(conditions), [&](const Bound& bound) {
    const std::optional<Bound> turned = oriented(bound, right);
    return turned && contains_all(left, turned->first.columns());
  });
}

bool prepare_for_union(Part& left, Part& right, const Exprs& conditions) {
  ColumnSet columns = left.columns();
  columns.merge(right.columns());
  const ExprPtr all = all_of(conditions);
  if (all->is_random || !contains_all(columns, free_columns(all)) || left.is_tied || right.is_tied) return false;
  return can_enclose(left) && can_enclose(right) && share(left) && share(right);
}

std::vector<ColumnId> columns_of_both(const Part& left, const Part& right) {
  std::vector<ColumnId> columns = left.used_columns();
  std::ranges::copy(right.used_columns(), std::back_inserter(columns));
  return columns;
}

RelationPtr as_union(std::vector<QueryPtr> operands, std::vector<ColumnId> columns) {
  return make(Relation{.kind = Relation::Kind::Subquery, .alias = "pairs", .columns = std::move(columns), .query = union_all(std::move(operands))});
}

}  // namespace

RelationPtr split_full_join(Part& left, Part& right, const Exprs& conditions) {
  const Block& block = *left.block;
  if (!has_bound(conditions, left.columns(), right.columns())) return nullptr;
  const auto lacks_columns = [](const Part& part) { return !can_enclose(part) && free_columns(part.relation).empty(); };
  if ((lacks_columns(left) || lacks_columns(right)) && !block.context.only_checking) {
    throw Error("needs-schema"_code, conditions.front()->range, "a positional FULL JOIN must name all its columns",
                "give --schema, or select each column by its table's name and its own");
  }
  if (!prepare_for_union(left, right, conditions)) return nullptr;
  const std::vector<ColumnId> columns = columns_of_both(left, right);
  const ExprPtr on = all_of(conditions);
  const Query matched = select_columns(block.program, join(JoinKind::Left, left.relation, right.relation, on), columns);
  Query unmatched = select_columns(block.program, right.relation, columns);
  unmatched.where = negation(exists(make(Query{.items = {{integer(1)}}, .from = left.relation, .where = on})));
  for (Item& item : std::span(unmatched.items).first(left.used_columns().size())) item.expr = null(item.expr->type);
  block.context.explain("split-full-join", "a left join, and the rows of " + right.name() + " that have no partner");
  return as_union({make(matched), make(std::move(unmatched))}, columns);
}

bool has_alternatives(const ExprPtr& condition, const ColumnSet& left, const ColumnSet& right) {
  return condition->op == Op::Or && condition->args.size() <= most_alternatives && mentions_sky(condition) &&
         std::ranges::all_of(condition->args, [&](const ExprPtr& branch) {
           return has_bound({branch}, left, right) || has_equality(conjuncts(branch), left, right);
         });
}

RelationPtr split_alternatives(Part& left, Part& right, const Exprs& conditions) {
  const ColumnSet left_columns = left.columns();
  const ColumnSet right_columns = right.columns();
  const auto choice = std::ranges::find_if(conditions, [&](const ExprPtr& condition) { return has_alternatives(condition, left_columns, right_columns); });
  if (choice == conditions.end() || has_bound(conditions, left_columns, right_columns) || !prepare_for_union(left, right, {*choice})) return nullptr;

  const Block& block = *left.block;
  const std::vector<ColumnId> columns = columns_of_both(left, right);
  Exprs common = take_own_filters(left);
  std::ranges::copy(take_own_filters(right), std::back_inserter(common));
  std::vector<QueryPtr> operands;
  for (const ExprPtr& branch : (*choice)->args) {
    Query query = select_columns(block.program, join(JoinKind::Inner, left.relation, right.relation, branch), columns);
    query.where = all_of(common);
    operands.push_back(make(std::move(query)));
    // Later branches leave out the pairs that this one gave.
    common.push_back(is_null(choose(branch, integer(1))));
  }
  block.context.explain("split-or", "a join of " + left.name() + " and " + right.name() + " for each branch");
  return as_union(std::move(operands), columns);
}

}  // namespace adql::sky
