#include <algorithm>
#include <utility>

#include "adql/runtime/run.h"
#include "compiler/bound/table_uses.h"
#include "plan/bound_query.h"
#include "plan/endpoint.h"
#include "plan/services/user_settings.h"
#include "runtime/engines/tap/tap.h"
#include "runtime/executor/file_pool.h"
#include "schema/merge.h"

namespace adql {
namespace {

std::set<std::string> archives_named_by(const Sources& sources) {
  std::set<std::string> names = archives_named_in(sources.query);
  for (const MatchOverride& setting : sources.overrides) {
    const std::size_t colon = setting.table.find(':');
    if (colon != std::string::npos) names.insert(setting.table.substr(0, colon));
  }
  return names;
}

std::unique_ptr<Executor> executor_for(const Sources& sources, ExecutorOptions options,
                                       bool finds_archives) {
  Federation federation = sources.federation;
  if (!sources.database.empty()) add_replica(federation, "", sources.database);
  if (finds_archives) add_well_known(federation, archives_named_by(sources));
  if (sources.is_personal) {
    add_logins_from_environment(federation);
    options.metadata_cache = metadata_cache_from_environment();
  }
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
                 ExecutorOptions options)
    : purpose_(purpose), finds_archives_(sources.is_personal && purpose != Purpose::Describe) {
  using Reuse = ExecutorOptions::Reuse;
  if (purpose == Purpose::OneQuery) options.reuse = Reuse::Connections;
  if (purpose == Purpose::ManyQueries) options.reuse = Reuse::Files;
  executor_ = executor_for(sources, std::move(options), finds_archives_);
  Federation& federation = executor_->federation();
  stated_ = federation;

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
  if (describe.query) renew_cached_metadata(sources.query, cancellation);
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

void Session::prepare(const std::string& query, const Cancellation& cancellation) {
  Federation& federation = executor_->federation();
  const std::size_t known = federation.archives.size();
  if (finds_archives_ && add_well_known(federation, archives_named_in(query))) {
    add_logins_from_environment(federation);
    for (std::size_t i = known; i < federation.archives.size(); ++i)
      stated_.archives.push_back(federation.archives[i]);
  } else if (!lacks_metadata_for(query)) {
    return;
  }
  describe_services(query, cancellation);
  renew_cached_metadata(query, cancellation);
  catalog_ = federated_catalog(federation);
}

/// True if the query names a table or a column that a service may have, though we know of none.
bool Session::lacks_metadata_for(const std::string& query) const {
  const Federation& federation = executor_->federation();
  if (std::ranges::none_of(federation.archives, is_service, &Archive::node)) return false;
  const Parsed parsed = parse(query);
  if (!parsed.tree) return false;
  const CompileOptions options{.catalog = federated_catalog(federation)};
  Context context{options};
  if (const auto program = bind(*parsed.tree, context)) {
    return std::ranges::any_of(table_uses(*program),
                               [](const TableUse& use) { return use.table->columns.empty(); });
  }
  return std::ranges::any_of(context.diagnostics, [](const Diagnostic& fault) {
    return fault.code == "unknown-table" || fault.code == "unknown-column";
  });
}

void Session::describe_services(const std::string& query, const Cancellation& cancellation) {
  for (Archive& archive : executor_->federation().archives) {
    const Archive* stated = stated_.find(archive.node.archive);
    if (is_service(archive.node) && stated != nullptr) archive.catalog = stated->catalog;
  }
  const DescribeOptions options{
      .live = purpose_ != Purpose::Plan, .query = query, .only_services = true};
  for (const EngineError& failure : describe_archives(*executor_, options, cancellation).failures)
    description_.failures.push_back(failure);
}

/// What a query names may be newer than the cache.
void Session::renew_cached_metadata(const std::string& query, const Cancellation& cancellation) {
  const Federation& federation = executor_->federation();
  const MetadataCacheSettings& cache = executor_->options().metadata_cache;
  if (cache.folder.empty() || !description_.failures.empty() || !lacks_metadata_for(query)) return;
  bool was_cached = false;
  for (const Archive& archive : federation.archives) {
    if (!is_service(archive.node) || archive.catalog.tables.empty()) continue;
    for (const std::string& url : archive.node.replicas) {
      was_cached |= forget_tap_metadata(
          Endpoint(url).address, tap_options_for(url, archive.node.archive, federation, cache),
          start_);
    }
  }
  if (was_cached) describe_services(query, cancellation);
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
