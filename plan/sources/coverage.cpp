#include "plan/sources/coverage.h"

#include <fmt/core.h>

#include "compiler/bound/build.h"
#include "plan/placement/conditions.h"
#include "schema/moc.h"

namespace adql::planning {

using namespace bound;

namespace {

bool is_stored_column(const Program& program, ExprPtr expr, const std::string& name) {
  if (expr->op == Op::Cast && expr->type == Type::Double) expr = expr->args[0];
  return expr->op == Op::Column && program.info(expr->column()).column.name == name;
}

bool misses_coverage(const Program& program, const Query& block, const RelationPtr& leaf) {
  const MatchMetadata& metadata = leaf->table->match;
  const bool in_icrs = metadata.frame.empty() || metadata.frame == "ICRS";
  if (metadata.coverage.empty() || !in_icrs) return false;
  const Moc coverage(metadata.coverage);
  return std::ranges::any_of(conditions_on(block, leaf), [&](const ExprPtr& condition) {
    const auto near = proximity_in(program, condition, columns_in(leaf));
    if (!near || !is_stored_column(program, near->lon, metadata.lon) ||
        !is_stored_column(program, near->lat, metadata.lat)) {
      return false;
    }
    // The query may name a frame for a table that states none, but a MOC is always in ICRS.
    if (near->frame.is_known() && near->frame.system != geometry::Frame::System::Icrs) return false;
    const auto lon = constant_number(near->other_lon);
    const auto lat = constant_number(near->other_lat);
    const auto radius = constant_number(near->radius);
    return lon && lat && radius && !coverage.may_overlap(*lon, *lat, *radius);
  });
}

}  // namespace

void skip_uncovered_tables(Workspace& space) {
  rewrite_leaves(space.program, [&](const Query& block, const RelationPtr& leaf) {
    if (!leaf->table || !misses_coverage(space.program, block, leaf)) return leaf;
    Query nothing = select_columns(space.program, leaf, leaf->columns);
    nothing.where = truth(false);
    Fragment fragment{space.site_of(*leaf->table), make(std::move(nothing)), {}, true};
    fragment.skipped = fmt::format("the coverage of {} misses the region", leaf->table->name);
    fragment.steps.emplace_back("skip-archive", fragment.skipped);
    for (const ColumnId id : leaf->columns) space.aliases.emplace(id, leaf->alias);
    return space.input(std::move(fragment), leaf->columns);
  });
}

}  // namespace adql::planning
