#include "plan/planner/plan.h"

#include <algorithm>
#include <utility>

#include "adql/compiler/compile.h"
#include "adql/plan/planner.h"
#include "base/stack.h"
#include "compiler/bind/stray_text.h"
#include "compiler/bound/table_uses.h"
#include "compiler/optimise/rules.h"
#include "plan/endpoint.h"
#include "plan/passwords.h"
#include "plan/placement/assembly.h"
#include "plan/placement/capabilities.h"
#include "plan/placement/cardinality.h"
#include "plan/placement/matches.h"
#include "plan/placement/placer.h"
#include "plan/placement/rewrites.h"
#include "plan/sources/coverage.h"
#include "plan/sources/identities.h"
#include "plan/sources/publishers.h"
#include "plan/tiles/join_index.h"
#include "plan/writer/adql_writer.h"
#include "schema/merge.h"

namespace adql {
namespace {

using namespace planning;

/// The site that can run the whole program as it stands; null if there is none.
Site only_site(const Workspace& space) {
  Site site = space.coordinator;
  for (const TableUse& use : table_uses(space.program)) {
    if (use.table->archive != input_archive) site = space.site_of(*use.table);
  }
  return runs_at(space, space.program.result, site) ? site : nullptr;
}

/// Removes the subqueries and columns that the planner's own rewrites have left over.
void tidy(Workspace& space) {
  if (!space.context.options.optimise) return;
  merge_views(space.program);
  prune_columns(space.program);
}

/// The common case, which costs little more than translate(): one site takes the program as it is.
std::optional<ExecPlan> plan_whole(Workspace& space) {
  const std::vector<TableUse> uses = table_uses(space.program);
  const auto has_coverage = [](const auto& table) { return !table->match.coverage.empty(); };
  const Site site = only_site(space);
  if (!site || std::ranges::any_of(uses, has_coverage, &TableUse::table)) return std::nullopt;
  estimate_tables(space, nullptr);
  find_match_roles(space);
  try {
    return assemble_whole(space, site, estimate(space, space.program.result));
  } catch (const DialectRefusal&) {
    const auto is_undescribed = [](const auto& table) { return table->columns.empty(); };
    if (site == space.coordinator || std::ranges::any_of(uses, is_undescribed, &TableUse::table)) {
      throw;  // Splitting the query cannot help.
    }
    space.limited_sites.insert(site);
    return std::nullopt;
  }
}

Fragment place_program(Workspace& space) {
  bound::Program& program = space.program;
  space.placed.clear();
  space.definitions_stay = false;
  if (const Site site = only_site(space)) {
    return {site, program.result, estimate(space, program.result)};
  }
  space.definitions_stay = true;
  for (bound::Definition& definition : program.definitions) {
    definition.query = ship_inputs(space, definition.query, space.coordinator);
  }
  return place(space, program.result);
}

ExecPlan plan_in_fragments(Workspace& space) {
  require_columns(space.program);
  // Services refuse so much that it is quicker to ask them from the start.
  for (const Archive& archive : space.federation.archives) {
    if (is_service(&archive)) space.limited_sites.insert(&archive);
  }
  if (!only_site(space)) {
    inline_definitions(space);
    estimate_tables(space, nullptr);
    join_each_operand(space);
    split_over_unions(space);
    correlate_service_lists(space);
    send_distinct_keys(space);
    tidy(space);
  }
  skip_uncovered_tables(space);
  estimate_tables(space, space.options.prober);
  find_match_roles(space);

  // Each site can send the planner round again only once.
  const std::vector<bound::Definition> definitions = space.program.definitions;
  for (;; space.program.definitions = definitions) {
    try {
      return assemble(space, place_program(space));
    } catch (const DialectRefusal& refusal) {
      if (!space.limited_sites.insert(refusal.site).second) throw;
    }
  }
}

/// Each plan of the tree names the logs, so that it can be cut out and run alone.
void give_logs(ExecPlan& plan, const std::vector<LogDestination>& logs) {
  plan.logs = logs;
  for (ExecPlan& child : plan.children) give_logs(child, logs);
}

bool reads_a_service(const bound::Program& program, const Federation& federation) {
  if (std::ranges::none_of(federation.archives, adql::is_service, &Archive::node)) return false;
  return std::ranges::any_of(table_uses(program), [&](const TableUse& use) {
    const Archive* archive = federation.find(use.table->archive);
    return archive != nullptr && is_service(archive);
  });
}

ExecPlan make_plan(bound::Program program, const Federation& federation, const PlanOptions& options,
                   Context& context) {
  if (options.destination && Endpoint(options.destination->url).is_database()) {
    binding::check_result_has_no_stray_text(program);
  }
  use_join_indexes(program, options.join_indexes, federation, context);
  context.keeps_correlation = reads_a_service(program, federation);
  optimise(program, context);
  const Archive* own = federation.find("");
  Archive embedded;
  if (own && is_service(own)) embedded.node.files = own->node.files;
  Workspace space{std::move(program), federation, options, context};
  // A node of ours can finish anything too, and then no rows need come here on the way.
  const bool can_finish = own && (own->node.replicas.empty() ||
                                  Endpoint(own->node.replicas[0]).kind == Endpoint::Kind::Node);
  space.coordinator = can_finish ? own : &embedded;

  std::optional<ExecPlan> whole;
  if (choose_publishers(space)) {
    tidy(space);
  } else {
    whole = plan_whole(space);
  }
  ExecPlan plan = whole ? *std::move(whole) : plan_in_fragments(space);
  plan.partial = space.partial;
  plan.destination = options.destination;
  if (plan.destination) plan.destination->url = without_password(plan.destination->url);
  std::vector<LogDestination> logs = federation.logs;
  logs.insert(logs.end(), options.logs.begin(), options.logs.end());
  for (LogDestination& log : logs) log.url = without_password(log.url);
  give_logs(plan, logs);
  return plan;
}

}  // namespace

Planning plan_program(bound::Program program, const Federation& federation,
                      const PlanOptions& options, Context context) {
  Planning planning;
  try {
    planning.plan = make_plan(std::move(program), federation, options, context);
  } catch (const Error& error) {
    context.diagnostics.add(error.diagnostic());
  }
  planning.diagnostics = std::move(context.diagnostics);
  planning.explanation = std::move(context.explanation);
  return planning;
}

Planning plan(const Node& script, const Federation& federation, const PlanOptions& options) {
  if (stack_is_short()) return on_large_stack([&] { return plan(script, federation, options); });
  CompileOptions compile = options.compile;
  Context context{compile};
  try {
    compile.catalog.tables.clear();
    append_catalog(compile.catalog, federated_catalog(federation));
    if (auto program = bind_in_federation(script, federation, context))
      return plan_program(*std::move(program), federation, options, std::move(context));
  } catch (const Error& error) {
    context.diagnostics.add(error.diagnostic());
  }
  return {.diagnostics = std::move(context.diagnostics)};
}

Planning plan(std::string_view query, const Federation& federation, const PlanOptions& options) {
  Parsed parsed = parse(query, options.compile.mode);
  Planning planning = parsed.tree ? plan(*parsed.tree, federation, options) : Planning{};
  parsed.diagnostics.add(planning.diagnostics);
  planning.diagnostics = std::move(parsed.diagnostics);
  return planning;
}

}  // namespace adql
