#include "plan/placement/capabilities.h"

#include <cmath>

#include "adql/compiler/compile.h"
#include "dialects/capabilities.h"
#include "plan/placement/fetch_sizes.h"
#include "plan/placement/node_metadata.h"
#include "plan/placement/node_program.h"
#include "plan/writer/adql_writer.h"

namespace adql::planning {

using namespace bound;

bool has_all_for(const Workspace& space, const QueryPtr& query, Site site) {
  const auto is_available = [&](const RelationPtr& leaf) {
    if (!leaf->table) return true;
    if (!is_input(*leaf)) return space.site_of(*leaf->table) == site;
    if (is_service(site)) return fits_one_upload(space, *leaf, site);
    const std::optional<std::int64_t> limit = site->node.upload_limit;
    return !limit || (*limit > 0 && std::llround(space.inputs.at(leaf->table).size.rows) <= *limit);
  };
  const auto has_all = [&](const QueryPtr& statement) {
    return std::ranges::all_of(all_leaves(statement), is_available) &&
           has_functions_for(space, statement, site);
  };
  const std::vector<Definition> definitions = definitions_for(space.program, query);
  if (space.definitions_stay && !definitions.empty() && site != space.coordinator) return false;
  return has_all(query) && std::ranges::all_of(definitions, has_all, &Definition::query);
}

bool dialect_takes(const Workspace& space, const QueryPtr& query, Site site) {
  Program program = node_program(space.program, definitions_for(space.program, query), query);
  const CompileOptions options = options_for(space, program, site);
  Context context{options};
  optimise(program, context);
  return can_express(std::move(program), dialect_of(site->node), context);
}

bool runs_at(const Workspace& space, const QueryPtr& query, Site site) {
  return has_all_for(space, query, site) &&
         (!space.limited_sites.contains(site) || dialect_takes(space, query, site));
}

}  // namespace adql::planning
