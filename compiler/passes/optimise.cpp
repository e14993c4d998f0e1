#include "adql/compiler/compile.h"
#include "base/stack.h"
#include "compiler/optimise/rules.h"
#include "compiler/passes/pass.h"

namespace adql {
namespace {

namespace holds = bound::holds;

/// It returns whether it changed anything, and then --explain shows its effect.
struct OptimiserRule : Pass<bool(bound::Program&)> {
  std::string_view effect;
};

/// In the order in which they run. No rule changes the answer.
constexpr OptimiserRule optimiser_rules[] = {
    {{"fold-constants", fold_constants, holds::constant_operations},
     "computed what is the same for every row"},
    {{"merge-views", merge_views, holds::derived_tables},
     "read a table in place of a subquery that only filters it"},
    {{"decorrelate", decorrelate, holds::subqueries},
     "made a subquery for each row into one grouped join"},
    {{"carry-regions", carry_regions, holds::shapes},
     "limited the other members of a positional join to its region, widened"},
    {{"push-filters", push_filters, holds::joins | holds::nested_queries | holds::groups},
     "moved conditions to the earliest place that has their columns"},
    {{"prune-columns", prune_columns}, "dropped columns and WITH queries that nothing uses"},
};

}  // namespace

void optimise(bound::Program& program, Context& context) {
  if (stack_is_short()) return on_large_stack([&] { return optimise(program, context); });
  run_passes(optimiser_rules, program, context, [&](const OptimiserRule& rule) {
    if (context.keeps_correlation && rule.run == decorrelate) return;
    if (context.options.optimise && rule.run(program)) context.explain(rule.name, rule.effect);
  });
}

std::vector<std::string_view> optimiser_pass_names() {
  std::vector<std::string_view> names;
  append_names(optimiser_rules, names);
  return names;
}

}  // namespace adql
