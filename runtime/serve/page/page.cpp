#include "runtime/serve/page/page.h"

#include <algorithm>
#include <map>

#include "adql/plan/exec_plan.h"
#include "base/json.h"
#include "runtime/tables/common/cells.h"
#include "schema/match_metadata.h"

namespace adql::serve {
namespace {

constexpr std::size_t shown_rows = 500;

Response page_file(const Request& request) {
  static const std::map<std::string, std::string_view> files{
#include "page_files.inc"
  };
  const std::string name =
      request.path == "/" || request.path == "/tap" ? "/index.html" : request.path;
  const auto file = files.find(name);
  if (request.method != "GET" || file == files.end()) refuse_unknown_resource(request);
  const std::string kind = name.ends_with(".js") ? "javascript" : name.substr(name.find('.') + 1);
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

void add_rows(Json& reply, RowReader& rows) {
  Table table = rows.table();
  discover_match_metadata(table);
  for (const Column& column : table.columns) {
    reply["columns"].push_back(
        {{"name", column.name}, {"unit", column.unit}, {"numeric", is_numeric(column.type)}});
  }
  if (!table.match.lon.empty()) reply["position"] = {table.match.lon, table.match.lat};

  // Cells are text, since JavaScript would round a 64-bit integer.
  Json list = Json::array();
  Row row;
  while (list.size() < shown_rows && rows.next(row)) {
    Json& cells = list.emplace_back(Json::array());
    for (std::size_t i = 0; i < row.size(); ++i) {
      std::string text;
      append_cell(text, row[i], table.columns[i].type);
      cells.push_back(is_null(row[i]) ? Json() : Json(text));
    }
  }
  reply["more"] = list.size() == shown_rows && rows.next(row);
  reply["rows"] = std::move(list);
}

Json query_json(Backend& backend, const Request& request, bool runs) {
  const Backend::Slot slot = backend.take_slot();
  const Cancellation cancellation(request.cancellation,
                                  std::chrono::seconds(backend.limits().seconds));
  const auto executor = backend.executor();
  Report report;
  Planning planning =
      backend.plan(request.form.get("QUERY"), *executor, cancellation, report, runs);
  Json reply = {{"diagnostics", Json::array()}};
  if (planning.ok()) {
    if (runs) add_rows(reply, *executor->run(planning.plan, cancellation, report));
    hide_locations(planning.plan);
    reply["plan"] = plan_to_svg(planning.plan);
    for (const std::string& dialect : dialect_names()) {
      reply["sql"][dialect] = sql_of(planning.plan, dialect, planning.plan.children.empty());
    }
  }
  planning.diagnostics.add(report.warnings(planning.diagnostics));
  for (const Diagnostic& diagnostic : planning.diagnostics) {
    Json& entry = reply["diagnostics"].emplace_back(diagnostic_json(diagnostic));
    entry["bytes"] = {diagnostic.range.begin, diagnostic.range.end};
  }
  return reply;
}

}  // namespace

Response answer_page(Backend& backend, const Request& request) {
  const auto json = [](const Json& value) {
    return Response{.media_type = "application/json", .body = spell_json(value)};
  };
  const std::string resource = request.method + " " + request.path;
  if (resource == "GET /api/tables") return json(tables_json(backend));
  if (resource == "POST /api/check") return json(query_json(backend, request, false));
  if (resource == "POST /api/run") return json(query_json(backend, request, true));
  return page_file(request);
}

}  // namespace adql::serve
