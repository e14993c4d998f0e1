#include "runtime/executor/shipment.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "plan/writer/adql_writer.h"
#include "runtime/engines/node/protocol.h"
#include "runtime/io/parallel.h"
#include "schema/overrides.h"

namespace adql {
namespace {

/// A node cannot read the user's files, so each that the plan uses becomes a child.
void turn_files_into_children(ExecPlan& plan) {
  for (const TableFile& file : std::exchange(plan.node.files, {})) {
    auto& tables = plan.metadata.tables;
    const auto found = std::ranges::find_if(tables, [&](const auto& table) {
      return table->temporary && has_full_name(*table, file.table);
    });
    if (found == tables.end()) continue;
    plan.children.push_back({.name = file.table,
                             .node = {.files = {file}},
                             .adql = "SELECT * FROM " + planning::adql_name(**found),
                             .metadata = {.tables = {*found}, .complete = true},
                             .columns = (*found)->columns});
    tables.erase(found);
  }
}

bool can_be_left_to(const RemoteNode* node, const ExecPlan& parent, const ExecPlan& child) {
  const std::vector<std::string>& replicas = child.node.replicas;
  const auto is_reachable = [&](const std::string& url) {
    return node::is_node_url(url) &&
           (node == nullptr || replicas == parent.node.replicas || node->may_contact(url));
  };
  return !replicas.empty() && child.skipped.empty() && !child.destination &&
         std::ranges::all_of(replicas, is_reachable);
}

ExecPlan stand_in_for(const ExecPlan& child, const std::string& part) {
  return {.name = child.name,
          .node = {.files = {{child.name, std::string(node::part_prefix) + part}}},
          .adql = fmt::format("SELECT * FROM #{}", child.name),
          .columns = child.columns,
          .format = child.format,
          .estimate = child.estimate};
}

}  // namespace

Shipment::Shipment(const StepContext& context, const RemoteNode& node, bool with_destination,
                   const RunChild& run_child)
    : context_(context), plan_(context.plan) {
  if (!with_destination) plan_.destination.reset();
  prepare(plan_, &node);

  std::vector<std::shared_ptr<DiskFile>> files(run_here_.size());
  Cancellation siblings(&context.cancellation);
  const auto run = [&](std::size_t i) {
    const ExecPlan& child = *run_here_[i];
    files[i] = DiskFile::temporary();
    copy_rows(*run_child(child, siblings).read(),
              *create_table(files[i]->sink(), {.columns = child.columns},
                            node::table_format(child.format)));
  };
  const bool is_parallel = plan_.child_order == ExecPlan::Order::Parallel;
  for_each_in_parallel(files.size(), is_parallel ? most_parallel_nodes : 1, run,
                       [&] { siblings.cancel(); });

  for (std::size_t i = 0; i < files.size(); ++i) {
    const std::string part = fmt::format("input{}", i + 1);
    *run_here_[i] = stand_in_for(*run_here_[i], part);
    parts_[part] = files[i];
  }
}

void Shipment::prepare(ExecPlan& plan, const RemoteNode* node) {
  turn_files_into_children(plan);
  plan.sql = {};
  route_.push_back(node);
  std::erase_if(plan.logs, [&](const LogDestination& log) {
    return std::ranges::any_of(route_, [&](const RemoteNode* on_route) {
      return on_route != nullptr && !on_route->may_contact(log.url);
    });
  });
  for (ExecPlan& child : plan.children) {
    if (can_be_left_to(node, plan, child)) {
      prepare_child(child);
    } else {
      run_here_.push_back(&child);
    }
  }
  route_.pop_back();
}

void Shipment::prepare_child(ExecPlan& child) {
  std::unique_ptr<Engine> engine;
  const bool has_choices = !child.children.empty() || !child.logs.empty();
  for (std::size_t i = 0; has_choices && !engine && i < child.node.replicas.size(); ++i) {
    try {
      engine = context_.executor.connect(child.node.replicas[i], context_.cancellation);
    } catch (const Error&) {
      context_.cancellation.check();  // Its parent will try to reach it, and report any failure.
    }
  }
  prepare(child, engine ? engine->as_node() : nullptr);
}

}  // namespace adql
