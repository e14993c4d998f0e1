#include "runtime/serve/backend/backend.h"

#include <fmt/core.h>

#include <algorithm>

#include "adql/compiler/syntax/parse.h"
#include "base/text.h"
#include "plan/sources/table_names.h"
#include "runtime/engines/node/protocol.h"
#include "runtime/engines/registry/drivers.h"
#include "runtime/executor/file_pool.h"
#include "runtime/serve/backend/obscore.h"
#include "runtime/serve/backend/stored_tap_schema.h"
#include "runtime/serve/backend/tap_schema.h"
#include "schema/match_metadata.h"
#include "schema/merge.h"
#include "schema/overrides.h"

namespace adql::serve {
namespace {

void hide_unpublished_tables(Archive& archive, const Catalog& published) {
  std::vector<std::shared_ptr<const Table>> kept;
  for (const auto& table : archive.catalog.tables) {
    if (archive.node.replicas.empty() && !table->temporary) continue;  // No file holds its rows.
    auto listed = planning::find_table(published, "", planning::qualified_name(*table));
    if (!listed && (table->in_default_schema || table->temporary))
      listed = planning::find_table(published, "", table->name);
    if (listed && !listed->columns.empty()) {
      kept.push_back(std::make_shared<const Table>(with_only_columns(*table, listed->columns)));
    } else if (listed || table->temporary) {
      kept.push_back(table);
    }
  }
  archive.catalog.tables = std::move(kept);
}

/// Writes an archive's match settings into its tables, so that /meta and /tables publish them.
void apply_settings(Archive& archive) {
  archive.catalog = federated_catalog(
      {{{.node = archive.node, .catalog = archive.catalog, .settings = archive.settings}}});
  archive.settings.clear();
}

Table describe_upload(const Archive& own, const Upload& upload, TableReader& rows) {
  if (planning::find_table(own.catalog, "", upload.name)) {
    refuse_bad_request(fmt::format(
        "an upload may not be named {}, as one of the service's tables is", upload.name));
  }
  Table table = local_table(upload.name, rows);
  // Any fault shows now, under the upload's own name.
  table.row_count = 0;
  for (Batch batch; rows.next_batch(batch);)
    *table.row_count += static_cast<std::int64_t>(batch.rows);
  return table;
}

}  // namespace

Table with_only_columns(Table table, const std::vector<Column>& columns) {
  const auto is_hidden = [&](const std::string& name) {
    return std::ranges::none_of(
        columns, [&](const Column& kept) { return equal_ignoring_case(kept.name, name); });
  };
  std::erase_if(table.columns, [&](const Column& column) { return is_hidden(column.name); });
  std::erase_if(table.indexes,
                [&](const Index& index) { return std::ranges::any_of(index.columns, is_hidden); });
  std::erase_if(table.sky_indexes, [&](const SkyIndex& index) {
    return is_hidden(index.lon) || is_hidden(index.lat);
  });
  // A table with no columns would take any name.
  if (table.columns.empty())
    refuse_bad_request(fmt::format("table {} has none of the columns named", table.name));
  discover_match_metadata(table);
  return table;
}

Offer make_offer(Executor& executor, const Federation& stated, CompileOptions compile,
                 Diagnostics& warnings) {
  Offer offer{executor.federation(), std::move(compile), executor.files().shared_from_this()};
  for (const Archive& archive : stated.archives) {
    Archive& offered = *offer.federation.find(archive.node.archive);
    if (!archive.catalog.tables.empty()) {
      hide_unpublished_tables(offered, archive.catalog);
    } else if (const auto published =
                   archive.node.archive.empty() ? read_stored_tap_schema(executor) : std::nullopt) {
      offered.catalog = merge_catalogs(*published, offered.catalog, warnings);
      hide_unpublished_tables(offered, *published);
    }
  }
  return offer;
}

Backend::Backend(Offer offer, Settings settings)
    : offer_(std::move(offer)),
      settings_(std::move(settings)),
      slots_(settings_.limits.running_jobs),
      log_(settings_) {
  if (offer_.federation.find("") == nullptr)
    offer_.federation.archives.push_back({.catalog = {.complete = true}});
  describe_obscore(offer_.federation.find("")->catalog);
  apply_settings(*offer_.federation.find(""));
  add_tap_schema();
  load_files();
  ExecutorOptions options = executor_options();
  options.reuse = ExecutorOptions::Reuse::Files;
  shared_executor_ = std::make_shared<Executor>(federation(), std::move(options), offer_.files);
}

void Backend::load_files() const {
  for (const Archive& archive : federation().archives) {
    for (const TableFile& file : archive.node.files) {
      for (const auto& table : catalog_.tables) {
        if (table->archive == archive.node.archive && has_full_name(*table, file.table))
          offer_.files->make_resident(file, table->match);
      }
    }
  }
}

void Backend::add_tap_schema() {
  Archive& archive = offer_.federation.archives.emplace_back();
  archive.node.archive = tap_schema_name;
  archive.catalog = tap_schema_catalog();
  catalog_ = federated_catalog(offer_.federation);
  tableset_ = portal_tableset(catalog_);
  for (const auto& table : archive.catalog.tables) {
    files_.push_back(write_tap_schema_table(*table, tableset_));
    archive.node.files.push_back({table->name, files_.back()->path()});
  }
}

std::string Backend::allowed_url(const std::string& url) const {
  const auto found = std::ranges::find(settings_.allowed, node::peer_name(url), node::peer_name);
  return found == settings_.allowed.end() ? "" : *found;
}

ExecutorOptions Backend::executor_options() const {
  ExecutorOptions options;
  options.connect = [this](const std::string& url, const Cancellation& cancellation) {
    const bool is_archive = std::ranges::any_of(federation().archives, [&](const Archive& archive) {
      return std::ranges::count(archive.node.replicas, url) > 0;
    });
    const std::string configured = is_archive ? url : allowed_url(url);
    if (configured.empty())
      throw Refusal(403, "not-allowed"_code,
                    "this service may not contact " + node::peer_name(url));
    return connect_to(Endpoint(configured), {.cancellation = cancellation,
                                             .confined = true,
                                             .resources = settings_.resources,
                                             .tap = tap_options_for(configured, "", federation())});
  };
  options.read.resources = settings_.resources;
  options.max_fetch = limits().fetched_rows;
  return options;
}

std::shared_ptr<Executor> Backend::executor(const std::vector<Upload>& uploads,
                                            decltype(ExecutorOptions::delegate) delegate) const {
  if (uploads.empty() && !delegate) return shared_executor_;
  ExecutorOptions options = executor_options();
  options.delegate = std::move(delegate);
  // Its connections are its own, so no other client's query can meet these rows.
  const std::string prefix = fmt::format("upload:{}:", ++uploads_so_far_);
  const auto destroy = [this, prefix, uploads](Executor* executor) {
    delete executor;
    for (const Upload& upload : uploads) offer_.files->forget(prefix + upload.name);
  };
  std::shared_ptr<Executor> executor(new Executor(federation(), std::move(options), offer_.files),
                                     destroy);
  Archive& archive = *executor->federation().find("");
  for (const Upload& upload : uploads) {
    const auto open = [upload, most = 10 * limits().body_bytes] {
      return open_table(upload.file->source(), "upload " + upload.name, {.most_bytes = most});
    };
    archive.catalog.tables.push_back(
        std::make_shared<const Table>(describe_upload(archive, upload, *open())));
    archive.node.files.push_back({upload.name, prefix + upload.name});
    offer_.files->provide(prefix + upload.name, open);
  }
  return executor;
}

Planning Backend::plan(const std::string& query, Executor& executor,
                       const Cancellation& cancellation, Report& report, bool probes) const {
  Parsed parsed = parse(query, offer_.compile.mode);
  if (!parsed.tree) return {.diagnostics = parsed.diagnostics};
  name_archives(*parsed.tree);
  Planning planning =
      adql::plan(*parsed.tree, executor.federation(),
                 {.compile = offer_.compile,
                  .prober = probes ? executor.prober(cancellation, report) : Prober()});
  planning.diagnostics.add(parsed.diagnostics);
  cancellation.check();
  return planning;
}

/// TAP clients know nothing of `A:t`, so `A.t` means the same, unless that is a table of our own.
void Backend::name_archives(Node& node) const {
  for (Node& child : node.children) name_archives(child);
  const auto names = std::ranges::count(node.children, Kind::Name, &Node::kind);
  const bool is_qualified = ((node.kind == Kind::Table || node.kind == Kind::Star) && names >= 2) ||
                            (node.kind == Kind::Column && names >= 3);
  if (!is_qualified || node.children[0].kind != Kind::Name) return;
  const std::string& first = node.children[0].text;
  const auto is_there = [&](const auto& table) {
    return equal_ignoring_case(table->archive, first);
  };
  const bool is_own = !equal_ignoring_case(first, tap_schema_name) &&
                      planning::find_table(own().catalog, "", first + "." + node.children[1].text);
  if (is_own || std::ranges::none_of(catalog_.tables, is_there)) return;
  if (node.kind == Kind::Table) {
    node.children[0].kind = Kind::Archive;
  } else {
    node.children.erase(node.children.begin());
  }
}

}  // namespace adql::serve
