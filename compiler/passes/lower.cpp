#include "compiler/match/lower.h"

#include "adql/compiler/compile.h"
#include "base/stack.h"
#include "compiler/bound/fold_constants.h"
#include "compiler/geometry/geometry.h"
#include "compiler/passes/pass.h"
#include "compiler/sky/sky.h"

namespace adql {
namespace {

namespace holds = bound::holds;
using LoweringPass = Pass<void(bound::Program&, const Target&, Context&)>;

/// Shapes and search radii are worked out from literals, so this runs even with --no-optimise.
void fold_sizes(bound::Program& program, const Target& /*target*/, Context& /*context*/) {
  fold_constants(program);
}

constexpr LoweringPass lowering_passes[] = {
    {"fold-sizes", fold_sizes, holds::constant_operations},
    {"lower-matches", lower_matches, holds::matches, holds::matches},
    {"lower-geometry", lower_geometry, holds::shapes},
    {"lower-best-by", lower_best_by, holds::best_by, holds::best_by},
    {"plan-sky-joins", plan_sky_joins, holds::separations},
    {"expand-separations", expand_separations, holds::separations, holds::separations},
};

}  // namespace

void lower(bound::Program& program, const Target& target, Context& context) {
  if (stack_is_short()) return on_large_stack([&] { return lower(program, target, context); });
  Target chosen = target;
  chosen.sky_kernels &= context.options.spatial != Spatial::Portable;
  run_passes(lowering_passes, program, context,
             [&](const LoweringPass& pass) { pass.run(program, chosen, context); });
}

std::vector<std::string_view> lowering_pass_names() {
  std::vector<std::string_view> names;
  append_names(lowering_passes, names);
  return names;
}

}  // namespace adql
