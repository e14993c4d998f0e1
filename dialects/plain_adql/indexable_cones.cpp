// DISTANCE(p, q) < r  ->  1 = CONTAINS(POINT(p), CIRCLE(q, a little more than r)) AND DISTANCE...
//
// That is the one form for which every service uses its index: on the columns in POINT.

#include <algorithm>

#include "compiler/sky/bounds.h"
#include "dialects/plain_adql/plain_adql.h"

namespace adql::bound {
namespace {

/// How much an index on this place would be worth: nothing unless it is an archive's own columns.
std::int64_t index_worth(const Query& block, const sky::Place& place) {
  const ColumnId lon = sky::without_casts(place.lon)->column();
  for (const RelationPtr& leaf : leaves(block.from)) {
    if (std::ranges::find(leaf->columns, lon) == leaf->columns.end()) continue;
    return leaf->table && !leaf->table->temporary ? 3 + leaf->table->row_count.value_or(0) : 2;
  }
  return place.lon->has_column ? 1 : 0;
}

ExprPtr with_cones(const Query& block, const ExprPtr& condition, double widest) {
  if (condition->type != Type::Condition || !sky::has_sky_call(condition)) return condition;
  const Exprs tests = conjuncts(condition);
  Exprs result;
  for (sky::DistanceBound bound : sky::bounds_in(tests)) {
    if (constant_number(bound.radius) > widest || bound.radius->has_subquery) continue;
    if (index_worth(block, bound.second) >= index_worth(block, bound.first))
      bound = bound.swapped();
    bound.radius = sky::padded(sky::Scalar(bound.radius)).expr();
    const ExprPtr cone = bound.as_hint();
    if (!cone->is_random && !contains(result, cone)) result.push_back(cone);
  }
  for (const ExprPtr& test : tests) {
    if (is_call(test, "near")) continue;
    // A hint below the top could be under NOT, and is implied by what stands beside it.
    result.push_back(rewrite(test, [](const ExprPtr& node) {
      Exprs operands = node->args;
      if (node->op != Op::And ||
          std::erase_if(operands, [](const ExprPtr& e) { return is_call(e, "near"); }) == 0)
        return node;
      return operands.empty() ? truth(true) : all_of(operands);
    }));
  }
  return result.empty() ? truth(true) : all_of(result);
}

}  // namespace

QueryPtr indexable_cones(Rewriting& rewriting, const QueryPtr& query) {
  const double widest = widest_cone(features_of(rewriting));
  return map_expressions(query,
                         [&](const ExprPtr& whole) { return with_cones(*query, whole, widest); });
}

}  // namespace adql::bound
