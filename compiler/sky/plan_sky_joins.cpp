#include "compiler/sky/joins.h"
#include "compiler/sky/narrow_cones.h"
#include "compiler/sky/push_bounds.h"
#include "compiler/sky/sky.h"

namespace adql {

void plan_sky_joins(bound::Program& program, const Target& target, Context& context) {
  using namespace sky;
  const Spatial spatial = context.options.spatial;
  if ((spatial == Spatial::Q3c || spatial == Spatial::PgSphere) && !target.postgres_extensions) {
    throw Error("no-spatial-extension"_code, "Q3C and pgSphere are extensions of PostgreSQL alone",
                "use --spatial auto");
  }

  const Block top{program, target, context};
  push_bounds_inward(program);
  rewrite_queries(program, [&](const QueryPtr& query) {
    return measures_distances(query) ? narrow_cones(top, query) : query;
  });
  map_statements(program, [&](const QueryPtr& query) { return plan_query(top, query); });
}

}  // namespace adql
