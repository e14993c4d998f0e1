#include <string_view>

#include "compiler/compile.h"
#include "compiler/optimise/fold_constants.h"
#include "compiler/optimise/rules.h"

namespace adql {
namespace {

struct Rule {
  std::string_view name;
  std::string_view effect;
  bool (*apply)(bound::Program&);  ///< Returns whether it changed anything.
};

// In the order in which they run. No rule changes the answer.
constexpr Rule rules[] = {
    {"fold-constants", "computed what is the same for every row", fold_constants},
    {"merge-views", "read a table in place of a subquery that only filters it", merge_views},
    {"decorrelate", "made a subquery for each row into one grouped join", decorrelate},
    {"carry-regions", "limited the other members of a positional join to its region, widened",
     carry_regions},
    {"push-filters", "moved conditions to the earliest place that has their columns", push_filters},
    {"prune-columns", "dropped columns and WITH queries that nothing uses", prune_columns},
};

}  // namespace

void optimise(bound::Program& program, Context& context) {
  if (!context.options.optimise) return;
  for (const Rule& rule : rules) {
    if (rule.apply(program)) context.explain(std::string(rule.name), std::string(rule.effect));
  }
}

}  // namespace adql
