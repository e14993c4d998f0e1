#include "runtime/serve/node/plans.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "adql/plan/exec_plan.h"
#include "adql/runtime/run.h"
#include "base/text.h"
#include "runtime/engines/node/protocol.h"
#include "runtime/executor/destination.h"
#include "runtime/io/http/client.h"
#include "schema/merge.h"

namespace adql::serve {
namespace {

[[noreturn]] void forbid(const std::string& message) {
  throw Refusal(403, "not-allowed"_code, message);
}

/// The name of the part that holds this child's rows; empty if it is a real plan.
std::string part_for(const ExecPlan& plan) {
  const std::vector<TableFile>& files = plan.node.files;
  if (!plan.node.replicas.empty() || files.size() != 1 ||
      !files[0].location.starts_with(node::part_prefix))
    return {};
  return files[0].location.substr(node::part_prefix.size());
}

/// Our own table, but with the columns, units and frames that the plan was made for.
Table as_planned(const Table& own, const Table& planned) {
  Table table = with_only_columns(own, planned.columns.empty() ? own.columns : planned.columns);
  for (Column& column : table.columns) {
    const auto stated = std::ranges::find(planned.columns, column.name, &Column::name);
    if (stated == planned.columns.end()) continue;
    column.unit = stated->unit;
    column.ucd = stated->ucd;
    column.frame = stated->frame;
  }
  table.match = planned.match;
  table.archive.clear();
  return table;
}

/// Turns a stranger's plan into one that is safe to run. Of each step that runs here it keeps the
/// ADQL, and replaces all that could reach further: URLs, files, tables, functions and SQL.
class PlanSanitiser {
 public:
  PlanSanitiser(const Backend& backend, bool trusted) : backend_(backend), trusted_(trusted) {}

  void sanitise_root(ExecPlan& plan) {
    check_depth(plan, 1);
    own_urls_ = plan.node.replicas;
    run_at(plan, backend_.own());
  }

 private:
  void check_depth(const ExecPlan& plan, std::int64_t depth) const {
    if (depth > backend_.limits().plan_depth) {
      throw Refusal(
          400, "over-limit"_code,
          fmt::format("the plan is deeper than the limit of {}", backend_.limits().plan_depth));
    }
    for (const ExecPlan& child : plan.children) check_depth(child, depth + 1);
  }

  void run_at(ExecPlan& plan, const Archive& archive) {
    refuse_files(plan);
    const std::string label = plan.node.archive;
    plan.node = archive.node;
    plan.node.archive = label;
    plan.metadata = metadata_for(plan.metadata, archive);
    plan.sql = {};
    sanitise_outputs(plan);
    for (ExecPlan& child : plan.children) sanitise_child(child);
  }

  void sanitise_child(ExecPlan& child) {
    if (!part_for(child).empty()) {
      child.destination.reset();
    } else if (child.node.replicas.empty()) {
      run_at(child, Archive{});
    } else if (child.node.replicas == own_urls_) {
      run_at(child, backend_.own());
    } else {
      for (const std::string& url : child.node.replicas) require_allowed(url);
      sanitise_for_node(child);
    }
  }

  /// A sub-plan for another node, which will check it too. We still check its logs, and the
  /// children that it cannot reach, since we write and run those.
  void sanitise_for_node(ExecPlan& plan) {
    if (!std::ranges::all_of(plan.node.replicas, node::is_node_url)) {
      forbid("a child plan may go only to another node; run it, and send its rows");
    }
    refuse_files(plan);
    sanitise_outputs(plan);
    for (ExecPlan& child : plan.children) {
      child.node.replicas.empty() ? sanitise_child(child) : sanitise_for_node(child);
    }
  }

  static void refuse_files(const ExecPlan& plan) {
    if (!plan.node.files.empty()) forbid("a plan may not name files; send their rows with it");
  }

  std::string require_allowed(const std::string& url) const {
    std::string configured = backend_.allowed_url(url);
    if (configured.empty()) forbid("this service may not contact " + node::peer_name(url));
    return configured;
  }

  void sanitise_outputs(ExecPlan& plan) const {
    if (!trusted_ && (plan.destination || !plan.logs.empty()))
      forbid("without the token, a plan may name no log or destination");
    for (LogDestination& log : plan.logs) log.url = require_allowed(log.url);
    if (!plan.destination) return;
    std::string& url = plan.destination->url;
    url = require_allowed(url);
    const Endpoint target(url);
    const bool is_file_url = target.kind == Endpoint::Kind::File && target.address != url;
    if (target.kind != Endpoint::Kind::Web && !is_file_url)
      forbid("a destination must be an http(s) or file: URL");
  }

  Catalog metadata_for(const Catalog& planned, const Archive& archive) const {
    Catalog catalog = archive.catalog;
    append_catalog(catalog, backend_.compile_options().catalog);
    catalog.complete = true;
    for (auto& table : catalog.tables) {
      const auto listed = std::ranges::find_if(planned.tables, [&](const auto& one) {
        return one->name == table->name && (one->schema == table->schema || table->schema.empty());
      });
      if (listed != planned.tables.end())
        table = std::make_shared<const Table>(as_planned(*table, **listed));
    }
    return catalog;
  }

  const Backend& backend_;
  bool trusted_;
  std::vector<std::string> own_urls_;  ///< What the caller knows this node by.
};

ExecPlan read_sanitised_plan(const Backend& backend, const Request& request, bool trusted) {
  const auto file = request.form.file(node::plan_part);
  if (std::cmp_greater(file->size(), backend.limits().plan_bytes)) {
    throw Refusal(
        413, "over-limit"_code,
        fmt::format("the plan is over the limit of {} bytes", backend.limits().plan_bytes));
  }
  ExecPlan plan = parse_plan(read_bytes(*file->source(), file->size()), "the plan");
  PlanSanitiser(backend, trusted).sanitise_root(plan);
  return plan;
}

/// Holds a stream of rows to the service's limit.
class LimitedRows final : public RowReader {
 public:
  LimitedRows(RowReader& rows, std::int64_t most) : rows_(rows), most_(most) {}
  const Table& table() const override { return rows_.table(); }
  std::int64_t count() const { return count_; }

  bool next(Row& row) override {
    if (!rows_.next(row)) return false;
    if (++count_ <= most_) return true;
    throw Refusal(400, "over-limit"_code,
                  fmt::format("the result is over the limit of {} rows", most_));
  }

 private:
  RowReader& rows_;
  std::int64_t most_;
  std::int64_t count_ = 0;
};

std::string warnings_of(const Report& report) {
  std::vector<std::string> lines;
  for (const Diagnostic& warning : report.warnings()) {
    if (warning.code != "partial-result")
      lines.push_back(warning.message);  // The caller has warned of it.
  }
  return percent_encode(join(lines, "\n").substr(0, 2000));
}

Response run_plan(const Backend& backend, const Request& request, bool trusted,
                  QueryLog::Entry& entry) {
  const Slots::Slot slot = backend.slots().take();
  ExecPlan plan = read_sanitised_plan(backend, request, trusted);
  entry.query = plan.adql;
  const std::optional<Destination> destination = std::exchange(plan.destination, std::nullopt);

  const auto read_part = [&](const ExecPlan& child, const Cancellation& /*cancellation*/) {
    const std::string part = part_for(child);
    return part.empty() ? nullptr
                        : node::read_shipped_rows(request.form.file(part)->source(), part,
                                                  child.columns, 10 * backend.limits().body_bytes);
  };
  const auto executor = backend.executor({}, read_part);
  const Cancellation cancellation(request.cancellation,
                                  std::chrono::seconds(backend.limits().seconds));
  Report report;
  const auto all = executor->run(plan, cancellation, report);
  LimitedRows rows(*all, backend.limits().rows);

  const TableFormat format = node::table_format(plan.format);
  Response response{.media_type = std::string(media_type(format)), .file = DiskFile::temporary()};
  const auto writer = create_table(response.file->sink(), {.columns = plan.columns}, format);
  if (destination) {
    send_to_destination(rows, *destination, *executor, cancellation);
    writer->finish();
  } else {
    copy_rows(rows, *writer);
  }
  response.headers = {{node::shipped_header,
                       std::to_string(report.rows_shipped() - (destination ? 0 : rows.count()))},
                      {node::warnings_header, warnings_of(report)}};
  entry.rows = rows.count();
  return response;
}

}  // namespace

Response answer_plan(const Backend& backend, const Request& request, bool trusted) {
  return backend.log().record(
      {request.client, "plan"},
      std::bind_front(run_plan, std::cref(backend), std::cref(request), trusted));
}

}  // namespace adql::serve
