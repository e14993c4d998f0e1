#include <utility>

#include "adql/runtime/run.h"
#include "plan/bound_query.h"
#include "plan/endpoint.h"
#include "runtime/executor/file_pool.h"
#include "schema/merge.h"

namespace adql {
namespace {

std::unique_ptr<Executor> executor_for(const Sources& sources, ExecutorOptions options) {
  Federation federation = sources.federation;
  if (!sources.database.empty()) add_replica(federation, "", sources.database);
  if (federation.archives.empty() || !sources.files.empty() || !says_nothing(sources.published)) {
    own_archive(federation);
  }
  if (Archive* own = federation.find("")) append_catalog(own->catalog, sources.published);
  auto executor = std::make_unique<Executor>(std::move(federation), std::move(options));
  for (const TableInput& file : sources.files) {
    const std::string location = "input:" + file.name;
    own_archive(executor->federation()).node.files.push_back({file.name, location});
    executor->files().provide(location, file.open);
  }
  return executor;
}

}  // namespace

Session::Session(const Sources& sources, Purpose purpose, const Cancellation& cancellation,
                 ExecutorOptions options) {
  using Reuse = ExecutorOptions::Reuse;
  if (purpose == Purpose::OneQuery) options.reuse = Reuse::Connections;
  if (purpose == Purpose::ManyQueries) options.reuse = Reuse::Files;
  executor_ = executor_for(sources, std::move(options));
  Federation& federation = executor_->federation();

  const Archive& first = federation.archives.front();
  const bool is_alone = federation.archives.size() == 1 && first.node.archive.empty();
  const bool is_for_elsewhere =
      purpose == Purpose::Describe && is_alone && first.node.replicas.empty();
  if (is_for_elsewhere && first.node.files.empty()) {
    catalog_ = first.catalog;  // With no tableset either, any name is taken on trust.
    apply_overrides(catalog_, sources.overrides);
    return;
  }

  DescribeOptions describe;
  describe.live =
      purpose == Purpose::Describe ? is_alone && !is_for_elsewhere : purpose != Purpose::Plan;
  if (!sources.query.empty()) describe.query = sources.query;
  description_ = describe_archives(*executor_, describe, cancellation);
  for (const MatchOverride& setting : sources.overrides) apply_override(federation, setting);
  catalog_ = federated_catalog(federation);
  if (!is_for_elsewhere) return;
  // The SQL will run where the user has put the files' rows in ordinary tables.
  for (auto& table : catalog_.tables) {
    auto stored = std::make_shared<Table>(*table);
    stored->temporary = false;
    table = std::move(stored);
  }
}

PlanNode Session::own_node() const {
  const Archive* own = executor_->federation().find("");
  return own != nullptr ? own->node : PlanNode{};
}

const Dialect& Session::dialect() const {
  return dialect_of(own_node());
}

void Session::require_all_answered() const {
  if (!description_.failures.empty()) throw EngineError(description_.failures.front());
}

Planning Session::plan(std::string_view query, const PlanOptions& options, PlanCache* cache) const {
  const Federation& federation = executor_->federation();
  Planning planning = cache != nullptr ? cache->plan(query, federation, options)
                                       : adql::plan(query, federation, options);
  if (!planning.ok()) require_all_answered();
  for (const EngineError& failure : description_.failures) {
    planning.diagnostics.warning("archive-unavailable"_code, {}, failure.what());
  }
  return planning;
}

std::unique_ptr<RowReader> Session::run(const ExecPlan& plan, const Cancellation& cancellation,
                                        Report& report) {
  return executor_->run(plan, cancellation, report);
}

std::unique_ptr<RowReader> Session::run(const Translation& translation,
                                        const Cancellation& cancellation, Report& report) {
  PlanNode node = own_node();
  if (!node.replicas.empty() && Endpoint(node.replicas[0]).kind == Endpoint::Kind::Node) {
    throw EngineError("node-failed"_code, "a node takes plans, not SQL");
  }
  translated_ = {.name = "result",
                 .node = std::move(node),
                 .tree = std::make_shared<BoundQuery>(),  // With a tree, `sql` is what runs.
                 .sql = translation.statements,
                 .columns = translation.columns};
  return run(translated_, cancellation, report);
}

}  // namespace adql
