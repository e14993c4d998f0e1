#include "adql/plan/exec_plan.h"
#include "base/stack.h"
#include "plan/formats/vocabulary.h"
#include "plan/passwords.h"
#include "schema/column_json.h"

namespace adql {
namespace {

using planning::word;

template <typename Item, typename Convert>
Json array_of(const std::vector<Item>& items, const Convert& convert) {
  Json array = Json::array();
  for (const Item& item : items) array.push_back(convert(item));
  return array;
}

Json node_json(const PlanNode& node) {
  Json json{{"archive", node.archive},
            {"dialect", node.dialect},
            {"replicas", array_of(node.replicas, without_password)}};
  for (const TableFile& file : node.files)
    json["files"][file.table] = without_password(file.location);
  if (node.upload_limit) json["upload_limit"] = *node.upload_limit;
  if (node.row_limit) json["row_limit"] = *node.row_limit;
  return json;
}

Json role_json(const MatchRole& role) {
  Json json{{"role", word(role.kind)}, {"table", role.table}, {"sigma", role.sigma}};
  if (role.weight) json["weight"] = *role.weight;
  json["limit"] = role.limit;
  return json;
}

Json log_json(const LogDestination& log) {
  return {{"url", without_password(log.url)}, {"level", word(log.level)}};
}

Json plan_json(const ExecPlan& plan) {
  const Estimate& estimate = plan.estimate;
  Json json{
      {"version", 1},
      {"name", plan.name},
      {"node", node_json(plan.node)},
      {"estimate",
       {{"rows", estimate.rows}, {"bytes", estimate.bytes}, {"basis", word(estimate.basis)}}},
      {"format", word(plan.format)},
      {"columns", array_of(plan.columns, column_json)},
      {"adql", plan.adql},
      {"sql",
       {{"setup", plan.sql.setup}, {"query", plan.sql.query}, {"cleanup", plan.sql.cleanup}}}};
  if (estimate.at_most) json["estimate"]["at_most"] = *estimate.at_most;
  if (plan.shared) json["shared"] = *plan.shared;
  if (!plan.match.empty()) json["match"] = array_of(plan.match, role_json);
  if (const auto& batching = plan.batching) {
    json["batching"] = {
        {"kind", word(batching->kind)}, {"size", batching->size}, {"targets", batching->targets}};
    if (batching->uploads) json["batching"]["uploads"] = true;
    for (const Disc& cone : batching->cones)
      json["batching"]["cones"].push_back({cone.lon, cone.lat, cone.radius});
  }
  if (!plan.skipped.empty()) json["skipped"] = plan.skipped;
  if (!plan.partial.empty()) json["partial"] = plan.partial;
  if (!plan.logs.empty()) json["logs"] = array_of(plan.logs, log_json);
  if (const auto& destination = plan.destination) {
    json["destination"] = {{"url", without_password(destination->url)},
                           {"table", destination->table}};
  }
  json["child_order"] = word(plan.child_order);
  json["children"] = array_of(plan.children, plan_json);
  return json;
}

}  // namespace

std::string plan_to_json(const ExecPlan& plan) {
  if (stack_is_short()) return on_large_stack([&] { return plan_to_json(plan); });
  return plan_json(with_adql(plan)).dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace adql
