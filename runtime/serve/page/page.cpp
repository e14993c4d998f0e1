#include "runtime/serve/page/page.h"

#include <algorithm>
#include <map>

#include "adql/plan/exec_plan.h"
#include "base/json.h"
#include "base/text.h"
#include "compiler/functions/signatures.h"
#include "runtime/serve/page/preview.h"
#include "runtime/serve/tap/resources.h"

namespace adql::serve {
namespace {

Response page_file(const Request& request) {
  static const std::map<std::string, std::string_view> files{
#include "page_files.inc"
  };
  const std::string name =
      request.path == "/" || request.path == "/tap" ? "/index.html" : request.path;
  const auto file = files.find(name);
  if (request.method != "GET" || file == files.end()) refuse_unknown_resource(request);
  const std::string kind = name.ends_with(".js") ? "javascript" : name.substr(name.rfind('.') + 1);
  return {.media_type = "text/" + kind + "; charset=utf-8", .body = std::string(file->second)};
}

Json tables_json(const Backend& backend) {
  Json tables = Json::array();
  for (const XmlElement* schema : backend.tableset().all("schema")) {
    for (const XmlElement* table : schema->all("table")) {
      Json columns = Json::array();
      for (const XmlElement* column : table->all("column")) {
        Json& facts = columns.emplace_back();
        for (const char* key : {"name", "dataType", "unit", "description"})
          facts[key] = column->child_text(key);
      }
      tables.push_back({{"name", table->child_text("name")},
                        {"description", table->child_text("description")},
                        {"columns", columns}});
    }
  }
  return tables;
}

Json service_json(const Backend& backend, Examples& examples) {
  Json service = {{"tables", tables_json(backend)}};
  for (const Example& example : examples.all())
    service["examples"].push_back({{"title", example.title}, {"query", example.query}});
  for (const Function& function : function_registry) {
    if (function.origin != Origin::Internal) service["functions"].push_back(function.name);
  }
  return service;
}

/// A served file is a temporary table only inside this service. Whoever runs the SQL elsewhere has
/// its rows in an ordinary one.
void treat_files_as_stored(ExecPlan& plan) {
  for (auto& table : plan.metadata.tables) {
    Table stored = *table;
    stored.temporary = false;
    table = std::make_shared<const Table>(std::move(stored));
  }
  for (ExecPlan& child : plan.children) treat_files_as_stored(child);
}

/// Where the service keeps its data is no business of a visitor's.
void hide_locations(ExecPlan& plan) {
  plan.node.replicas.clear();
  plan.node.files.clear();
  plan.logs.clear();
  for (ExecPlan& child : plan.children) hide_locations(child);
}

/// Each step's SQL, in the order in which they run.
std::string sql_of(ExecPlan plan, const std::string& dialect, bool is_alone) {
  std::string text;
  for (const ExecPlan& child : plan.children) text += sql_of(child, dialect, false) + "\n";
  if (!is_alone) text += "-- " + plan.name + ", at " + node_label(plan.node) + "\n";
  plan.node.dialect = dialect;
  const Translation translation = translate(plan);
  for (const Diagnostic& diagnostic : translation.diagnostics) {
    if (diagnostic.severity == Severity::Error) text += "-- " + diagnostic.message + "\n";
  }
  return text + translation.sql;
}

void add_translations(Json& reply, const ExecPlan& planned) {
  ExecPlan plan = with_adql(planned);
  hide_locations(plan);
  reply["plan"] = plan_to_svg(plan);
  treat_files_as_stored(plan);
  for (const std::string& dialect : dialect_names())
    reply["sql"][dialect] = sql_of(plan, dialect, plan.children.empty());
}

Json query_json(const Backend& backend, const Request& request, bool runs) {
  const Slots::Slot slot = backend.slots().take();
  const Cancellation cancellation(request.cancellation,
                                  std::chrono::seconds(backend.limits().seconds));
  const auto executor = backend.executor(requested_uploads(backend, request.form, cancellation));
  Report report;
  Planning planning =
      backend.plan(request.form.get("QUERY"), *executor, cancellation, report, runs);
  Json reply = {{"diagnostics", Json::array()}};
  if (planning.ok()) {
    for (const Column& column : planning.plan.columns) {
      reply["columns"].push_back({{"name", column.name},
                                  {"dataType", to_lower(to_string(column.type))},
                                  {"unit", column.unit},
                                  {"description", column.description},
                                  {"numeric", is_numeric(column.type)}});
    }
    if (runs) reply["result"] = preview_of(*executor->run(planning.plan, cancellation, report));
    add_translations(reply, planning.plan);
  }
  planning.diagnostics.add(report.warnings(planning.diagnostics));
  for (const Diagnostic& diagnostic : planning.diagnostics) {
    Json& entry = reply["diagnostics"].emplace_back(diagnostic_json(diagnostic));
    entry["bytes"] = {diagnostic.range.begin, diagnostic.range.end};
  }
  return reply;
}

Response json_response(const Json& value) {
  return {.media_type = "application/json", .body = spell_json(value)};
}

Response run_for_page(const Backend& backend, const Request& request) {
  const auto answer = [&](QueryLog::Entry& entry) {
    const Json reply = query_json(backend, request, true);
    if (reply.contains("result")) entry.rows = reply["result"]["count"].get<std::int64_t>();
    for (const Json& diagnostic : reply["diagnostics"]) {
      if (entry.error.empty() && diagnostic["severity"] == "error")
        entry.error = diagnostic["code"];
    }
    return json_response(reply);
  };
  return backend.log().record({request.client, "page", request.form.get("QUERY")}, answer);
}

}  // namespace

Response answer_page(const Backend& backend, Examples& examples, const Request& request) {
  const std::string resource = request.method + " " + request.path;
  if (resource == "GET /api/service") return json_response(service_json(backend, examples));
  if (resource == "POST /api/check") return json_response(query_json(backend, request, false));
  if (resource == "POST /api/run") return run_for_page(backend, request);
  return page_file(request);
}

}  // namespace adql::serve
