#include "compiler/sky/narrow_cones.h"

#include <fmt/core.h>

#include "compiler/sky/probes.h"

namespace adql::sky {
namespace {

ExprPtr cone_test(const Block& block, const RelationPtr& from, const DistanceBound& cone) {
  for (const RelationPtr& leaf : leaves(from)) {
    const std::optional<IndexedTable> indexed = find_index(block, leaf, cone.second);
    const std::optional<Probe> found =
        indexed ? probe(block, *indexed, cone.first, cone.radius) : std::nullopt;
    if (!indexed || !found || found->steps) continue;
    block.context.explain("cone", fmt::format("{} is searched through its {}", leaf->table->name,
                                              name_of(indexed->index)));
    return found->condition;
  }
  block.context.explain("cone", "a range of latitudes is tested first");
  const Scalar radius = padded(Scalar(cone.radius));
  return between(cone.second.lat, Scalar(cone.first.lat) - radius, Scalar(cone.first.lat) + radius);
}

/// Under OR, each branch gets its own test, which engines can serve from an index one by one.
ExprPtr with_cone_tests(const Block& block, const RelationPtr& from, const ExprPtr& condition) {
  if (!has_sky_call(condition)) return condition;
  Exprs tests;
  Exprs plain;
  Exprs terms = conjuncts(condition);
  for (ExprPtr& term : terms) {
    if (term->op != Op::Or) {
      plain.push_back(term);
      continue;
    }
    Exprs branches;
    for (const ExprPtr& branch : term->args)
      branches.push_back(with_cone_tests(block, from, branch));
    term = with_args(term, branches);
  }
  std::set<ColumnSet> narrowed;
  for (const DistanceBound& bound : bounds_in(plain)) {
    const DistanceBound cone = bound.first.columns().empty() ? bound : bound.swapped();
    const ColumnSet columns = cone.second.columns();
    if (columns.empty() || !cone.first.columns().empty() || !free_columns(cone.radius).empty())
      continue;
    if (narrowed.insert(columns).second) tests.push_back(cone_test(block, from, cone));
  }
  tests.insert(tests.end(), terms.begin(), terms.end());
  return all_of(tests);
}

}  // namespace

QueryPtr narrow_cones(const Block& block, const QueryPtr& query) {
  Query result = *query;
  result.from = rewrite(query->from, [&](const RelationPtr& subtree) {
    if (!has_sky_call(subtree->on)) return with_zone_columns(block.program, subtree);
    Relation joined = *subtree;
    joined.on = with_cone_tests(block, subtree, subtree->on);
    return make(std::move(joined));
  });
  result.where = with_cone_tests(block, result.from, result.where);
  return make(std::move(result));
}

}  // namespace adql::sky
