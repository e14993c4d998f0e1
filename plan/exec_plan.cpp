#include "adql/plan/exec_plan.h"

#include <fmt/core.h>

#include <utility>

#include "adql/compiler/compile.h"
#include "compiler/bound/fold_constants.h"
#include "dialects/embedded.h"
#include "plan/bound_query.h"
#include "plan/endpoint.h"
#include "schema/overrides.h"

namespace adql {
namespace {

Translation translate_for(const ExecPlan& plan, const Dialect& dialect) {
  if (!is_bound(plan)) return translate(plan.adql, dialect, compile_options(plan));
  Context context{plan.tree->options};
  Statements statements = emit_query(*plan.tree, dialect, context);
  std::string sql = script_text(statements, dialect);
  return {std::move(sql), std::move(statements), plan.columns, std::move(context.diagnostics)};
}

}  // namespace

std::optional<BoundQuery> optimised_query(const ExecPlan& plan) {
  BoundQuery query = is_bound(plan) ? *plan.tree : BoundQuery{.options = compile_options(plan)};
  Context context{query.options};
  if (const Parsed parsed = is_bound(plan) ? Parsed() : parse(plan.adql); parsed.tree)
    query.program = bind(*parsed.tree, context).value_or(bound::Program());
  if (!query.program.result) return std::nullopt;
  optimise(query.program, context);
  fold_constants(query.program);
  return query;
}

Statements emit_query(const BoundQuery& query, const Dialect& dialect, Context& context) {
  bound::Program program = query.program;
  optimise(program, context);
  return emit(std::move(program), dialect, context);
}

void take_batch_targets(BoundQuery& query, std::size_t count) {
  bound::Query result = *query.program.result;
  const std::size_t kept = result.items.size() - count;
  for (std::size_t i = kept; i < result.items.size(); ++i) {
    query.batch_targets.push_back(result.items[i].expr);
  }
  result.items.resize(kept);
  query.program.result = bound::make(std::move(result));
}

const Dialect& dialect_of(const PlanNode& node) {
  const Dialect& embedded = embedded_dialect();
  return node.dialect == embedded.name ? embedded : find_dialect(node.dialect);
}

bool is_service(const PlanNode& node) {
  return !node.replicas.empty() && Endpoint(node.replicas[0]).kind == Endpoint::Kind::Service;
}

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
    return translate_for(plan, find_dialect(plan.node.dialect));
  } catch (const Error& error) {
    Translation failure;
    failure.diagnostics.add(error.diagnostic());
    return failure;
  }
}

Statements statements_to_run(const ExecPlan& plan) {
  if (is_bound(plan) && !plan.sql.query.empty()) return plan.sql;
  Translation translation = translate_for(plan, dialect_of(plan.node));
  for (const Diagnostic& diagnostic : translation.diagnostics) {
    if (diagnostic.severity == Severity::Error) throw Error(diagnostic);
  }
  if (translation.columns.size() != plan.columns.size()) {
    throw Error("plan-columns"_code,
                fmt::format("plan {} lists {} columns, but its query gives {}", plan.name,
                            plan.columns.size(), translation.columns.size()));
  }
  return std::move(translation.statements);
}

Statements portable_statements(const ExecPlan& plan) {
  if (is_bound(plan) && !plan.tree->program.result) return plan.sql;
  ExecPlan portable = plan;
  portable.node.spatial = Spatial::Portable;
  portable.sql = {};
  if (is_bound(plan)) {
    BoundQuery query = *plan.tree;
    query.options.spatial = Spatial::Portable;
    portable.tree = std::make_shared<const BoundQuery>(std::move(query));
  }
  return statements_to_run(portable);
}

std::string node_label(const PlanNode& node) {
  return node.archive.empty() ? "local" : node.archive;
}

}  // namespace adql
