#include <fmt/core.h>

#include <numbers>

#include "adql/schema/metadata.h"
#include "plan/sources/table_names.h"
#include "runtime/engines/node/protocol.h"
#include "runtime/serve/node/plans.h"
#include "schema/match_metadata.h"
#include "schema/merge.h"
#include "schema/tableset.h"

namespace adql::serve {
namespace {

/// How the tables are stored, and the SQL of the functions, are the node's own affair.
Catalog catalog_for_callers(const Backend& backend) {
  Catalog catalog = backend.own().catalog;
  append_catalog(catalog, backend.compile_options().catalog);
  catalog.complete = true;
  for (UserFunction& function : catalog.functions) function.templates.clear();
  for (auto& table : catalog.tables) {
    Table shown = *table;
    shown.temporary = false;
    table = std::make_shared<const Table>(std::move(shown));
  }
  return catalog;
}

void add_match(XmlElement& root, const Table& table) {
  const MatchMetadata& match = table.match;
  if (match.lon.empty() && match.x.empty()) return;
  XmlElement& element = root.add("match").set("table", planning::qualified_name(table));
  for (const MatchFact& fact : describe_match_metadata(table)) element.set(fact.key, fact.value);
  if (!match.sigma) return;
  const double radians = *match.sigma * match.error_scale / 3600 * std::numbers::pi / 180;
  element.set("weight", fmt::format("{}", 1 / (radians * radians)));
}

}  // namespace

Response answer_meta(const Backend& backend, const Request& request) {
  const Limits& limits = backend.limits();
  XmlElement root{"node"};
  root.set("version", node::protocol_version)
      .set("dialect", backend.own().node.dialect)
      .set("running_jobs", std::to_string(backend.slots().taken()));
  root.add("limits")
      .set("body_bytes", std::to_string(limits.body_bytes))
      .set("rows", std::to_string(limits.rows))
      .set("seconds", std::to_string(limits.seconds))
      .set("jobs", std::to_string(limits.running_jobs))
      .set("plan_depth", std::to_string(limits.plan_depth));
  for (const char* format : {"binary-votable", "votable", "csv", "fits"})
    root.add("format", format);
  for (const std::string& url : backend.settings().allowed)
    root.add("peer").set("url", node::peer_name(url));

  if (request.form.get("TABLES") != "none") {
    const Catalog catalog = catalog_for_callers(backend);
    for (const auto& table : catalog.tables) add_match(root, *table);
    for (const Footprint& footprint : catalog.footprints)
      root.add("footprint", definition_of(footprint));
    root.children.push_back(tableset_to_xml(catalog));
  }
  return {.media_type = "text/xml", .body = write_xml(root)};
}

}  // namespace adql::serve
