#include "runtime/crossmatch/catalogues.h"

#include "compiler/bound/walk.h"
#include "plan/bound_query.h"
#include "runtime/executor/file_pool.h"
#include "schema/overrides.h"

namespace adql::crossmatch {

std::shared_ptr<const hats::Catalogue> catalogue_of(const Table& table, const PlanNode& node,
                                                    Executor& executor) {
  for (const TableFile& file : node.files) {
    if (table.temporary && has_full_name(table, file.table))
      return executor.files().catalogue(file);
  }
  return nullptr;
}

std::optional<hats::Scan> as_catalogue_scan(const ExecPlan& plan, Executor& executor) {
  if (!plan.children.empty() || plan.node.files.empty()) return std::nullopt;
  const bound::Program program = optimised_query(plan).value_or(BoundQuery()).program;
  const bound::QueryPtr& query = program.result;
  if (!query || !query->from || !query->from->table || query->where || query->distinct ||
      is_grouped(*query) || ranks_rows(*query))
    return std::nullopt;
  hats::Scan scan{catalogue_of(*query->from->table, plan.node, executor)};
  for (const bound::Item& item : query->items) {
    if (!scan.catalogue || item.expr->op != bound::Op::Column) return std::nullopt;
    scan.columns.push_back(scan.catalogue->place_of(program.info(item.expr->column()).column.name));
  }
  return scan;
}

}  // namespace adql::crossmatch
