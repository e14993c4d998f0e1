#include "compiler/sky/alternatives.h"

#include <algorithm>

#include "compiler/sky/pairing.h"

namespace adql::sky {
namespace {

constexpr std::size_t most_alternatives = 16;

bool has_bound(const Exprs& conditions, const ColumnSet& left, const ColumnSet& right) {
  return std::ranges::any_of(bounds_in(conditions), [&](const DistanceBound& bound) {
    const std::optional<DistanceBound> turned = oriented(bound, right);
    return turned && is_within(turned->first.columns(), left);
  });
}

}  // namespace

bool has_alternatives(const ExprPtr& condition, const ColumnSet& left, const ColumnSet& right) {
  return condition->op == Op::Or && condition->args.size() <= most_alternatives &&
         has_sky_call(condition) &&
         std::ranges::all_of(condition->args, [&](const ExprPtr& branch) {
           return has_bound({branch}, left, right) || has_equality(conjuncts(branch), left, right);
         });
}

RelationPtr split_alternatives(Part& left, Part& right, const Exprs& conditions) {
  const ColumnSet left_columns = left.columns();
  const ColumnSet right_columns = right.columns();
  ColumnSet both = left.columns();
  both.merge(right.columns());
  const auto choice = std::ranges::find_if(conditions, [&](const ExprPtr& condition) {
    return has_alternatives(condition, left_columns, right_columns) &&
           is_within(free_columns(condition), both);
  });
  if (choice == conditions.end() || has_bound(conditions, left_columns, right_columns) ||
      left.is_tied || right.is_tied || !can_enclose(left) || !can_enclose(right) || !share(left) ||
      !share(right)) {
    return nullptr;
  }

  const Block& block = *left.block;
  Relation pairs{
      .kind = Relation::Kind::Subquery, .alias = "pairs", .columns = left.used_columns()};
  std::ranges::copy(right.used_columns(), std::back_inserter(pairs.columns));
  Exprs common = take_own_filters(left);
  std::ranges::copy(take_own_filters(right), std::back_inserter(common));
  pool::vector<QueryPtr> operands;
  for (const ExprPtr& branch : (*choice)->args) {
    Query query = select_columns(
        block.program, join(JoinKind::Inner, left.relation, right.relation, branch), pairs.columns);
    query.where = all_of(common);
    operands.push_back(make(std::move(query)));
    // Later branches leave out the pairs that this one gave.
    common.push_back(is_null(choose(branch, integer(1))));
  }
  block.context.explain("split-or",
                        "a join of " + left.name() + " and " + right.name() + " for each branch");
  pairs.query = union_all(std::move(operands));
  return make(std::move(pairs));
}

}  // namespace adql::sky
