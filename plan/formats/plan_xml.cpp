#include <fmt/format.h>

#include <filesystem>

#include "adql/plan/exec_plan.h"
#include "base/file.h"
#include "base/stack.h"
#include "plan/endpoint.h"
#include "plan/formats/vocabulary.h"
#include "plan/limits.h"
#include "plan/passwords.h"
#include "plan/tiles/step_xml.h"
#include "schema/tableset.h"
#include "schema/type_names.h"

namespace adql {
namespace {

using planning::read_word;
using planning::word;

template <typename Number>
std::string digits_of(const std::optional<Number>& value) {
  return value ? fmt::format("{}", *value) : "";
}

std::vector<std::string> texts_of(const XmlElement& parent, std::string_view name) {
  std::vector<std::string> texts;
  for (const XmlElement* element : parent.all(name)) texts.push_back(element->text);
  return texts;
}

std::string absolute_path(const std::string& path) {
  return path.empty() ? path : std::filesystem::absolute(path).string();
}

void make_paths_absolute(ExecPlan& plan) {
  for (std::string& url : plan.node.replicas) {
    const Endpoint replica(url);
    if (replica.is_local() && !replica.address.starts_with(':')) {
      url = replica.url_for(absolute_path(replica.address));
    }
  }
  for (TableFile& file : plan.node.files) {
    if (file.location != "-" && Endpoint(file.location).is_local())
      file.location = absolute_path(file.location);
  }
  for (ExecPlan& child : plan.children) make_paths_absolute(child);
}

std::string shown_location(const std::string& location) {
  return Endpoint(location).is_local() ? location : without_password(location);
}

void add_node(XmlElement& parent, const PlanNode& node) {
  XmlElement& element = parent.add("node");
  element.set_if_any("archive", node.archive)
      .set("dialect", node.dialect)
      .set_if_any("spatial", node.spatial == Spatial::Auto ? "" : word(node.spatial))
      .set_if_any("upload_limit", digits_of(node.upload_limit))
      .set_if_any("row_limit", digits_of(node.row_limit));
  for (const std::string& url : node.replicas)
    element.add("replica").set("url", shown_location(url));
  for (const TableFile& file : node.files) {
    element.add("file").set("table", file.table).set("location", shown_location(file.location));
  }
}

void add_column(XmlElement& parent, const Column& column) {
  const bool is_typed = column.type != Type::Unknown && column.type != Type::Null;
  parent.add("column")
      .set("name", column.name)
      .set_if_any("type", is_typed ? std::string(to_string(column.type)) : "")
      .set_if_any("unit", column.unit)
      .set_if_any("ucd", column.ucd)
      .set_if_any("description", column.description)
      .set_if_any("frame", column.frame)
      .set_if_any("array_type", column.array_type)
      .set_if_any("array_size", column.array_size)
      .set_if_any("not_null", column.nullable ? "" : "true");
}

Column read_plan_column(const XmlElement& element) {
  const std::string* type = element.attribute("type");
  if (type && type_named(*type) == Type::Unknown) {
    throw element.error("bad-plan"_code, fmt::format("{} is not a type", *type));
  }
  return {.name = element.get("name"),
          .type = type ? type_named(*type) : Type::Unknown,
          .unit = element.get("unit"),
          .ucd = element.get("ucd"),
          .description = element.get("description"),
          .frame = element.get("frame"),
          .array_type = element.get("array_type"),
          .array_size = element.get("array_size"),
          .nullable = !element.boolean("not_null").value_or(false)};
}

void add_remarks(XmlElement& element, const ExecPlan& plan) {
  element.add("estimate")
      .set("rows", std::to_string(plan.estimate.rows))
      .set("bytes", std::to_string(plan.estimate.bytes))
      .set("basis", word(plan.estimate.basis))
      .set_if_any("at_most", digits_of(plan.estimate.at_most));
  for (const MatchRole& role : plan.match) {
    element.add("match")
        .set("role", word(role.kind))
        .set("table", role.table)
        .set("sigma", role.sigma)
        .set_if_any("weight", digits_of(role.weight))
        .set("limit", role.limit);
  }
  if (!plan.skipped.empty()) element.add("skipped", plan.skipped);
  for (const std::string& reason : plan.partial) element.add("partial", reason);
  for (const LogDestination& log : plan.logs) {
    element.add("log").set("url", without_password(log.url)).set("level", word(log.level));
  }
  if (plan.destination) {
    element.add("destination")
        .set("url", without_password(plan.destination->url))
        .set_if_any("table", plan.destination->table);
  }
}

void read_remarks(const XmlElement& element, ExecPlan& plan) {
  if (const XmlElement* estimate = element.child("estimate")) {
    plan.estimate = {estimate->integer("rows").value_or(0), estimate->integer("bytes").value_or(0)};
    read_word(*estimate, "basis", plan.estimate.basis);
    plan.estimate.at_most = estimate->integer("at_most");
  }
  for (const XmlElement* role : element.all("match")) {
    plan.match.push_back(
        {{}, role->get("table"), role->get("sigma"), role->number("weight"), role->get("limit")});
    read_word(*role, "role", plan.match.back().kind);
  }
  plan.skipped = element.child_text("skipped");
  plan.partial = texts_of(element, "partial");
  plan.logs = planning::read_logs(element);
  if (const XmlElement* destination = element.child("destination")) {
    plan.destination = {destination->get("url"), destination->get("table")};
  }
}

void add_statements(XmlElement& element, const ExecPlan& plan) {
  constexpr std::string_view replacement = "\xef\xbf\xbd";
  if (escape_xml(plan.adql).find(replacement) != std::string::npos &&
      plan.adql.find(replacement) == std::string::npos) {
    throw Error("cannot-plan"_code, "XML cannot hold a control character that is in this query");
  }
  element.add("adql", plan.adql);
  if (plan.batching) {
    XmlElement& batching = element.add("batching");
    batching.set("kind", word(plan.batching->kind))
        .set("size", std::to_string(plan.batching->size))
        .set_if_any("uploads", plan.batching->uploads ? "true" : "");
    for (const std::string& target : plan.batching->targets) batching.add("target", target);
    for (const Disc& cone : plan.batching->cones) {
      batching.add("cone")
          .set("lon", fmt::to_string(cone.lon))
          .set("lat", fmt::to_string(cone.lat))
          .set("radius", fmt::to_string(cone.radius));
    }
  }
  if (plan.sql.query.empty()) return;
  XmlElement& sql = element.add("sql");
  for (const std::string& statement : plan.sql.setup) sql.add("setup", statement);
  sql.add("query", plan.sql.query);
  for (const std::string& statement : plan.sql.cleanup) sql.add("cleanup", statement);
}

void read_statements(const XmlElement& element, ExecPlan& plan) {
  plan.adql = element.child("adql")->text;
  if (const XmlElement* batching = element.child("batching")) {
    Batching read{{}, texts_of(*batching, "target"), batching->integer("size").value_or(1)};
    read_word(*batching, "kind", read.kind);
    read.uploads = batching->boolean("uploads").value_or(false);
    for (const XmlElement* cone : batching->all("cone")) {
      const auto degrees = [&](const char* name) { return cone->number(name).value_or(0); };
      read.cones.push_back({degrees("lon"), degrees("lat"), degrees("radius")});
    }
    plan.batching = std::move(read);
  }
  if (const XmlElement* sql = element.child("sql")) {
    plan.sql = {texts_of(*sql, "setup"), sql->child("query")->text, texts_of(*sql, "cleanup")};
  }
}

XmlElement plan_element(const ExecPlan& plan) {
  XmlElement element{"plan"};
  element.set("version", "1").set("name", plan.name).set("format", word(plan.format));
  if (!plan.children.empty()) element.set("children", word(plan.child_order));
  element.set_if_any("shared", digits_of(plan.shared));
  add_node(element, plan.node);
  add_remarks(element, plan);
  for (const Column& column : plan.columns) add_column(element, column);
  add_statements(element, plan);
  if (!plan.metadata.tables.empty() || !plan.metadata.functions.empty()) {
    element.children.push_back(tableset_to_xml(plan.metadata));
  }
  for (const ExecPlan& child : plan.children) element.children.push_back(plan_element(child));
  if (plan.crossmatch) element.children.push_back(tiles::step_to_xml(*plan.crossmatch));
  return element;
}

ExecPlan read_plan(const XmlElement& element, std::size_t level = 1) {
  if (level > limits::plan_depth) {
    throw element.error("plan-too-large"_code,
                        fmt::format("the plan has more than {} levels", limits::plan_depth));
  }
  ExecPlan plan{.name = element.get("name"), .metadata = {.complete = true}};
  read_word(element, "format", plan.format);
  read_word(element, "children", plan.child_order);
  plan.shared = element.integer("shared");
  const XmlElement& node = *element.child("node");
  plan.node.archive = node.get("archive");
  planning::read_node(node, plan.node);
  for (const XmlElement* replica : node.all("replica"))
    plan.node.replicas.push_back(replica->get("url"));
  read_remarks(element, plan);
  for (const XmlElement* column : element.all("column"))
    plan.columns.push_back(read_plan_column(*column));
  read_statements(element, plan);
  if (const XmlElement* tables = element.child("tableset"))
    plan.metadata = tableset_from_xml(*tables);
  for (const XmlElement* child : element.all("plan"))
    plan.children.push_back(read_plan(*child, level + 1));
  if (const XmlElement* step = element.child("crossmatch"))
    plan.crossmatch = tiles::step_from_xml(*step);
  return plan;
}

}  // namespace

std::string plan_to_xml(const ExecPlan& plan) {
  if (stack_is_short()) return on_large_stack([&] { return plan_to_xml(plan); });
  ExecPlan saved = with_adql(plan);
  make_paths_absolute(saved);
  return write_xml(plan_element(saved));
}

std::string plan_to_request(const ExecPlan& plan) {
  if (stack_is_short()) return on_large_stack([&] { return plan_to_request(plan); });
  return write_xml(plan_element(with_adql(plan)));
}

ExecPlan parse_plan(std::string_view xml, const std::string& file) {
  if (stack_is_short()) return on_large_stack([&] { return parse_plan(xml, file); });
  return read_plan(planning::read_valid_xml(xml, file, "plan"));
}

ExecPlan read_plan_file(const std::string& path) {
  return parse_plan(read_file(path), path);
}

}  // namespace adql
