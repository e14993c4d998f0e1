#include <fmt/core.h>

#include <functional>
#include <optional>
#include <utility>

#include "adql/runtime/run.h"
#include "dialects/embedded.h"
#include "plan/credentials.h"
#include "plan/passwords.h"
#include "runtime/engines/duckdb/driver.h"
#include "runtime/engines/registry/drivers.h"
#include "runtime/executor/attempt.h"
#include "runtime/executor/destination.h"
#include "runtime/executor/file_pool.h"
#include "runtime/executor/large_fetch.h"
#include "runtime/executor/log.h"
#include "runtime/executor/shared_rows.h"
#include "runtime/executor/shipment.h"
#include "runtime/io/parallel.h"
#include "runtime/rows/spool.h"

namespace adql {
namespace {

using Level = LogDestination::Level;

class NoRows : public RowReader {
 public:
  explicit NoRows(std::vector<Column> columns) : table_{.columns = std::move(columns)} {}
  const Table& table() const override { return table_; }
  bool next(Row& /*row*/) override { return false; }

 private:
  Table table_;
};

/// Refuses a plan that cannot run, before any node is contacted. Reports a partial result.
void check_runnable(const ExecPlan& plan, Report& report) {
  if (plan.crossmatch) {
    throw Error("bad-plan"_code, "this plan is a step of a crossmatch",
                "run it with `adqlc crossmatch run`");
  }
  for (const std::string& reason : plan.partial) report.mark_partial("partial-result"_code, reason);
  if (!plan.skipped.empty()) return;
  for (const std::string& url : plan.node.replicas) require_driver(Endpoint(url));
  if (plan.node.replicas.empty() && plan.node.dialect != embedded_dialect().name) {
    throw Error("cannot-run-node"_code, fmt::format("{} has no URL", node_label(plan.node)));
  }
  for (const ExecPlan& child : plan.children) check_runnable(child, report);
}

/// Runs one node of a plan: its children once, then its own query on each replica until one works.
class Step {
 public:
  Step(Executor& executor, const ExecPlan& plan, const Cancellation& cancellation, Report& report,
       SharedRows& shared, bool is_root = false)
      : context_{executor, plan, cancellation, report},
        plan_(plan),
        shared_(shared),
        is_root_(is_root),
        delivery_{is_root && plan.destination ? new_folder_of(*plan.destination) : ""} {}

  /// Whether a node has sent the rows to the plan's destination itself.
  bool is_delivered() const {
    return delivery_.is_done || (shipment_ && shipment_->plan().destination);
  }

  std::unique_ptr<RowReader> start() {
    if (!plan_.skipped.empty()) {
      log_event(plan_, Level::Info, "skipped: " + plan_.skipped, context_.report);
      return std::make_unique<NoRows>(plan_.columns);
    }
    const std::vector<std::string>& replicas = plan_.node.replicas;
    for (std::size_t i = 0; i + 1 < replicas.size(); ++i) {
      try {
        // Rows that have been passed on cannot be taken back, so all must arrive first.
        return Spool(*attempt(replicas[i])).read();
      } catch (const EngineError& error) {
        context_.cancellation.check();
        if (making_inputs_) throw;  // A child failed, so another replica would not help.
        report_failover(error, replicas[i + 1]);
      }
    }
    return attempt(replicas.empty() ? "" : replicas.back());
  }

 private:
  std::unique_ptr<RowReader> attempt(const std::string& url) {
    std::shared_ptr<Connection> connection = connect_node(context_, url);
    if (const RemoteNode* node = connection->engine->as_node()) {
      if (!shipment_) make_shipment(*node);
      return start_attempt(context_, std::move(connection), *shipment_);
    }
    if (inputs_.size() < plan_.children.size()) make_inputs();
    return start_attempt(context_, std::move(connection), inputs_, delivery_);
  }

  void make_shipment(const RemoteNode& node) {
    making_inputs_ = true;
    const bool delivers = is_root_ && plan_.destination && node.may_contact(plan_.destination->url);
    shipment_ = std::make_unique<Shipment>(context_, node, delivers,
                                           std::bind_front(&Step::run_child, this));
    making_inputs_ = false;
  }

  void make_inputs() {
    making_inputs_ = true;
    std::vector<std::optional<Spool>> results(plan_.children.size());
    Cancellation siblings(&context_.cancellation);
    for_each_in_parallel(
        results.size(), plan_.child_order == ExecPlan::Order::Parallel ? most_parallel_nodes : 1,
        [&](std::size_t i) { results[i] = run_child(plan_.children[i], siblings); },
        [&] { siblings.cancel(); });
    for (const std::optional<Spool>& result : results) {
      if (result) inputs_.push_back(*result);
    }
    making_inputs_ = false;
  }

  Spool run_child(const ExecPlan& child, const Cancellation& cancellation) const {
    return shared_.rows_of(child, [&] { return make_rows(child, cancellation); });
  }

  Spool make_rows(const ExecPlan& child, const Cancellation& cancellation) const {
    const auto& delegate = context_.executor.options().delegate;
    std::unique_ptr<RowReader> reader = delegate ? delegate(child, cancellation) : nullptr;
    if (!reader)
      reader = Step(context_.executor, child, cancellation, context_.report, shared_).start();
    Spool rows(*reader);
    if (child.destination) {
      send_to_destination(*rows.read(), *child.destination, context_.executor, cancellation);
    }
    return rows;
  }

  void report_failover(const Error& error, const std::string& next) const {
    context_.report.warn("failover"_code,
                         fmt::format("{}; trying {}", error.what(), without_password(next)));
    log_event(plan_, Level::Warning, "trying " + without_password(next), context_.report);
  }

  StepContext context_;
  const ExecPlan& plan_;
  SharedRows& shared_;
  bool is_root_;
  FolderDelivery delivery_;
  std::vector<Spool> inputs_;
  std::unique_ptr<Shipment> shipment_;
  bool making_inputs_ = false;
};

}  // namespace

Executor::Executor(Federation federation, ExecutorOptions options, std::shared_ptr<FilePool> files)
    : federation_(std::move(federation)),
      options_(std::move(options)),
      files_(files ? std::move(files) : std::make_shared<FilePool>(options_.read)),
      connections_(std::make_unique<ConnectionPool>()) {}

Executor::~Executor() = default;

std::unique_ptr<Engine> Executor::connect(const std::string& url, const Cancellation& cancellation,
                                          const std::string& archive) const {
  const Resources& resources = options_.read.resources;
  if (url.empty()) return open_duckdb("", resources, files_->parquet_paths());
  const std::string whole = with_credentials(url, federation_);
  if (options_.connect) return options_.connect(whole, cancellation);
  return connect_to(Endpoint(whole),
                    {.cancellation = cancellation,
                     .resources = resources,
                     .tap = tap_options_for(whole, archive, federation_, options_.metadata_cache)});
}

std::shared_ptr<Connection> Executor::borrow(const PlanNode& node, const std::string& url,
                                             const Cancellation& cancellation) {
  using Reuse = ExecutorOptions::Reuse;
  const auto open = [&] { return connect(url, cancellation, node.archive); };
  // An empty embedded database costs less to make than a full one does to clear.
  if (options_.reuse == Reuse::Nothing || (url.empty() && options_.reuse != Reuse::Files)) {
    return std::make_shared<Connection>(Connection{open()});
  }
  return connections_->borrow(node.archive, without_password(url), open, cancellation);
}

std::unique_ptr<RowReader> Executor::run(const ExecPlan& plan, const Cancellation& cancellation,
                                         Report& report) {
  check_runnable(plan, report);
  refuse_large_fetches(*this, plan, cancellation);
  SharedRows shared;
  Step root(*this, plan, cancellation, report, shared, true);
  std::unique_ptr<RowReader> rows = root.start();
  if (!plan.destination || root.is_delivered()) return rows;
  send_to_destination(*rows, *plan.destination, *this, cancellation);
  return std::make_unique<NoRows>(plan.columns);
}

Prober Executor::prober(const Cancellation& cancellation, Report& report) {
  return [this, &cancellation, &report](const std::vector<ExecPlan>& probes) {
    std::vector<std::optional<std::int64_t>> counts(probes.size());
    const Cancellation deadline(&cancellation, options_.probe_timeout);
    for_each_in_parallel(probes.size(), most_parallel_nodes, [&](std::size_t i) {
      try {
        const std::vector<Row> rows = all_rows(*run(probes[i], deadline, report));
        const auto* count = rows.empty() ? nullptr : std::get_if<std::int64_t>(&rows[0].at(0));
        if (count) counts[i] = *count;
      } catch (const Error&) {
        cancellation.check();  // After any other failure the planner estimates from metadata.
      }
    });
    return counts;
  };
}

}  // namespace adql
