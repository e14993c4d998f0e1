#include "compiler/sky/sky.h"

namespace adql {

void plan_sky_joins(bound::Program& /*program*/, const Target& /*target*/, Context& /*context*/) {}

}  // namespace adql
