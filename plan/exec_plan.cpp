#include "plan/exec_plan.h"
#include "schema/overrides.h"

namespace adql {

Table input_table(const ExecPlan& child) {
  const Table named = table_named(child.name);  // A file that is sent to a node keeps its schema.
  return {.schema = named.schema,
          .name = named.name,
          .columns = child.columns,
          .row_count = child.estimate.rows,
          .temporary = true};
}

CompileOptions compile_options(const ExecPlan& plan) {
  CompileOptions options{.catalog = plan.metadata, .spatial = plan.node.spatial};
  if (plan.batching) return options;
  for (const ExecPlan& child : plan.children) {
    options.catalog.tables.push_back(std::make_shared<Table>(input_table(child)));
  }
  return options;
}

Translation translate(const ExecPlan& plan) {
  try {
    return translate(plan.adql, find_dialect(plan.node.dialect), compile_options(plan));
  } catch (const Error& error) {
    Translation failure;
    failure.diagnostics.add(error.diagnostic());
    return failure;
  }
}

std::string node_label(const PlanNode& node) {
  return node.archive.empty() ? "local" : node.archive;
}

}  // namespace adql
