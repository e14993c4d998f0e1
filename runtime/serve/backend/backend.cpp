#include "runtime/serve/backend/backend.h"

#include <fmt/core.h>

#include <algorithm>

#include "adql/compiler/syntax/parse.h"
#include "base/text.h"
#include "plan/sources/table_names.h"
#include "runtime/engines/node/protocol.h"
#include "runtime/engines/registry/drivers.h"
#include "runtime/executor/table_input.h"
#include "runtime/serve/backend/tap_schema.h"
#include "runtime/tables/hats/catalogue.h"
#include "runtime/tables/locations.h"
#include "schema/match_metadata.h"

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

void add_upload(Archive& own, const Upload& upload, const ReadOptions& options) {
  if (planning::find_table(own.catalog, "", upload.name)) {
    refuse_bad_request(fmt::format(
        "an upload may not be named {}, as one of the service's tables is", upload.name));
  }
  const auto rows = open_table(upload.file->source(), "upload " + upload.name, options);
  Table table = local_table(upload.name, *rows);
  // Any fault shows now, under the upload's own name.
  table.row_count = 0;
  for (Row row; rows->next(row);) ++*table.row_count;
  own.catalog.tables.push_back(std::make_shared<const Table>(std::move(table)));
  own.node.files.push_back({upload.name, upload.file->path()});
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

void hide_unpublished(Federation& federation, const Federation& stated) {
  for (const Archive& archive : stated.archives) {
    if (!archive.catalog.tables.empty())
      hide_unpublished_tables(*federation.find(archive.node.archive), archive.catalog);
  }
}

Backend::Backend(Offer offer, Settings settings)
    : offer_(std::move(offer)), settings_(std::move(settings)) {
  if (offer_.federation.find("") == nullptr)
    offer_.federation.archives.push_back({.catalog = {.complete = true}});
  apply_settings(*offer_.federation.find(""));
  pin_files();
  add_tap_schema();
}

/// A file is opened, or fetched, once. So its rows always fit what was read of it at the start.
void Backend::pin_files() {
  for (Archive& archive : offer_.federation.archives) {
    for (TableFile& file : archive.node.files) {
      const auto [path, part] = FileAndPart(file.location);
      if (names_many_files(path) || hats::find_catalogue(path, {})) continue;
      files_.push_back(as_disk_file(*open_source(path), file.table));
      if (files_.back()->size() == 0) {
        throw Error("unreadable-table"_code,
                    fmt::format("table {} cannot be served from a pipe", file.table));
      }
      file.location = files_.back()->path() + (part.empty() ? "" : "#" + part);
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

Backend::Slot Backend::take_slot() {
  ++running_jobs_;
  Slot slot(nullptr, [this](void* /*nothing*/) { --running_jobs_; });
  if (running_jobs_ <= limits().running_jobs) return slot;
  throw Refusal(503, "over-limit"_code,
                fmt::format("the service is busy with its limit of {} jobs; try again soon",
                            limits().running_jobs));
}

std::string Backend::allowed_url(const std::string& url) const {
  const auto found = std::ranges::find(settings_.allowed, node::peer_name(url), node::peer_name);
  return found == settings_.allowed.end() ? "" : *found;
}

std::unique_ptr<Executor> Backend::executor(const std::vector<Upload>& uploads,
                                            ExecutorOptions options) const {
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
  Federation federation = offer_.federation;
  const ReadOptions read{.most_bytes = 10 * limits().body_bytes};
  for (const Upload& upload : uploads) add_upload(*federation.find(""), upload, read);
  return std::make_unique<Executor>(std::move(federation), std::move(options));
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
