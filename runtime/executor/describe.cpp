#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "adql/runtime/run.h"
#include "base/text.h"
#include "plan/endpoint.h"
#include "runtime/executor/connection_pool.h"
#include "runtime/executor/file_pool.h"
#include "runtime/io/parallel.h"
#include "schema/merge.h"
#include "schema/overrides.h"

namespace adql {
namespace {

bool may_be_used(const Archive& archive, const DescribeOptions& options) {
  return !options.query || archive.node.archive.empty() || !archive.publications.empty() ||
         std::ranges::count(archive.settings, "identifier", &TableSetting::key) > 0 ||
         to_lower(*options.query).find(to_lower(archive.node.archive)) != std::string::npos;
}

bool is_to_be_asked(const Archive& archive, const DescribeOptions& options) {
  return !archive.node.replicas.empty() &&
         (!archive.catalog.complete || options.live || archive.node.dialect == unknown_dialect);
}

Catalog ask_first_replica(Executor& executor, Archive& archive, const std::string& query,
                          const Cancellation& cancellation) {
  PlanNode& node = archive.node;
  // A service is slow to list its tables, so the tableset of an archive stands in for that.
  const bool has_tables = archive.catalog.complete && is_service(node) && !node.archive.empty();
  for (std::size_t i = 0;; ++i) {
    try {
      const Cancellation deadline(&cancellation, executor.options().node_timeout);
      const auto connection = executor.borrow(node, node.replicas[i], deadline);
      Engine& engine = *connection->engine;
      engine.state_limits(node);
      Catalog catalog = has_tables ? engine.abilities() : engine.catalog_for(query, deadline);
      if (has_tables) catalog.tables = archive.catalog.tables;
      connection->mark_good();
      return catalog;
    } catch (const EngineError& error) {
      if (i + 1 < node.replicas.size()) continue;
      if (node.archive.empty()) throw;
      Diagnostic diagnostic = error.diagnostic();
      diagnostic.message = fmt::format("at {}: {}", node_label(node), diagnostic.message);
      throw EngineError(diagnostic);
    }
  }
}

Description describe_archive(Executor& executor, Archive& archive, const DescribeOptions& options,
                             const Cancellation& cancellation) {
  Description description;
  std::optional<Catalog> stored;
  // With files and no database, a table that only a tableset lists has no rows, and is left out.
  if (options.live && archive.node.archive.empty() && !archive.node.files.empty()) stored.emplace();
  try {
    if (is_to_be_asked(archive, options)) {
      std::string wanted(options.query.value_or(""));
      for (const Publication& publication : archive.publications) {
        if (options.query) wanted += " " + publication.table;
      }
      stored = ask_first_replica(executor, archive, wanted, cancellation);
    }
  } catch (const EngineError& error) {
    cancellation.check();
    // Without the user's own database, a bare name could find an archive's table instead.
    if (archive.node.archive.empty()) throw;
    if (!archive.catalog.complete || archive.node.dialect == unknown_dialect)
      description.failures.push_back(error);
  }

  Catalog files;
  for (Table& table : executor.files().describe(archive.node.files)) {
    add_file_table(files, std::move(table));
  }
  files = merge_catalogs(archive.catalog, files, description.warnings);
  if (stored) archive.catalog = merge_catalogs(archive.catalog, *stored, description.warnings);
  for (const auto& table : files.tables) add_file_table(archive.catalog, *table);
  return description;
}

}  // namespace

Description describe_archives(Executor& executor, const DescribeOptions& options,
                              const Cancellation& cancellation) {
  std::vector<Archive>& archives = executor.federation().archives;
  std::vector<Description> parts(archives.size());
  Cancellation others(&cancellation);
  for_each_in_parallel(
      archives.size(), most_parallel_nodes,
      [&](std::size_t i) {
        Archive& archive = archives[i];
        if (options.only_services && !is_service(archive.node)) return;
        if (may_be_used(archive, options))
          parts[i] = describe_archive(executor, archive, options, others);
        archive.catalog.complete = true;
      },
      [&] { others.cancel(); });

  Description all;
  for (const Description& part : parts) {
    all.warnings.add(part.warnings);
    all.failures.insert(all.failures.end(), part.failures.begin(), part.failures.end());
  }
  return all;
}

void apply_override(Federation& federation, const MatchOverride& setting) {
  const std::size_t colon = setting.table.find(':');
  const std::string prefix = colon == std::string::npos ? "" : setting.table.substr(0, colon);
  const std::string name = setting.table.substr(colon + 1);
  const auto holds = [&](const Archive* archive) {
    return archive && std::ranges::any_of(archive->catalog.tables, [&](const auto& table) {
             return is_called(*table, name);
           });
  };
  const bool anywhere = prefix.empty() && !holds(federation.find(""));
  bool found = false;
  for (Archive& archive : federation.archives) {
    const auto add = [&](const std::string& table) {
      archive.settings.push_back({table, setting.key, setting.value, setting.origin});
      found = true;
    };
    if (holds(&archive) && (anywhere || &archive == federation.find(prefix))) add(name);
    for (const Publication& publication : archive.publications) {
      if (equal_ignoring_case(publication.archive + ":" + publication.name, setting.table)) {
        add(publication.table);
      }
    }
  }
  const Archive* named = prefix.empty() ? nullptr : federation.find(prefix);
  const bool was_left_alone = named && named->catalog.tables.empty();
  if (!found && !was_left_alone) tables_called(federated_catalog(federation), setting.table);
}

}  // namespace adql
