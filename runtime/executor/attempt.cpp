#include "runtime/executor/attempt.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "base/text.h"
#include "plan/batches.h"
#include "runtime/executor/log.h"
#include "runtime/node/shipment.h"
#include "runtime/read_ahead.h"
#include "schema/loaded_names.h"
#include "schema/overrides.h"

namespace adql {
namespace {

/// Logs a failure, and gives it with the node's name.
Diagnostic at_the_node(const StepContext& context, const Error& error) {
  log_event(context.plan, LogDestination::Level::Error, error.what(), context.report);
  context.cancellation.check();
  Diagnostic diagnostic = error.diagnostic();
  if (!diagnostic.file.empty()) return diagnostic;
  // A remote node has named itself already.
  const std::string place = fmt::format("at {}: ", node_label(context.plan.node));
  if (!diagnostic.message.starts_with(place)) diagnostic.message.insert(0, place);
  diagnostic.range = {};  // It is a place in the plan's ADQL, not in the user's.
  return diagnostic;
}

template <typename Work>
auto naming_the_node(const StepContext& context, const Work& work) {
  try {
    return work();
  } catch (const EngineError& error) {
    throw EngineError(at_the_node(context, error));
  } catch (const Error& error) {
    throw Error(at_the_node(context, error));
  }
}

/// The rows of a plan's statements, or of each of its batches in turn.
class NodeRows : public RowReader {
 public:
  /// `keys` are the rows to ask about, if the plan has batching.
  NodeRows(const ExecPlan& plan, Engine& engine, const Cancellation& cancellation,
           std::unique_ptr<RowReader> keys)
      : plan_(plan),
        engine_(engine),
        cancellation_(cancellation),
        table_{.columns = plan.columns},
        keys_(std::move(keys)) {
    if (keys_) batches_.emplace(plan);
  }

  void start(const Statements& statements) {
    rows_ = run_statements(engine_, statements, plan_.columns, cancellation_);
    count_ = 0;
  }

  const Table& table() const override { return table_; }

  bool next(Row& row) override {
    while (rows_ || start_batch()) {
      if (!rows_->next(row)) {
        finish_statement();
        continue;
      }
      ++count_;
      if (!batches_ || batches_->admit(row)) return true;
    }
    return false;
  }

 private:
  bool start_batch() {
    if (!batches_ || !plan_.batching) return false;
    const auto size = static_cast<std::size_t>(std::max<std::int64_t>(plan_.batching->size, 1));
    std::vector<Row> lot;
    for (Row key; lot.size() < size && keys_->next(key);) lot.push_back(key);
    if (!lot.empty()) start(batches_->start(lot));
    return !lot.empty();
  }

  void finish_statement() {
    rows_.reset();
    if (count_ != plan_.node.row_limit) return;
    throw Error(
        "row-limit"_code,
        fmt::format("a result has the most rows that the node gives, {}, so it may be cut", count_),
        "narrow the query, as with a smaller region");
  }

  const ExecPlan& plan_;
  Engine& engine_;
  const Cancellation& cancellation_;
  Table table_;
  std::unique_ptr<RowReader> keys_;
  std::optional<Batches> batches_;
  std::unique_ptr<RowReader> rows_;
  std::int64_t count_ = 0;
};

class Attempt : public RowReader {
 public:
  Attempt(const StepContext& context, std::unique_ptr<Engine> engine)
      : context_(context),
        plan_(context.plan),
        table_{.columns = plan_.columns},
        cancellation_(&context.cancellation, context.executor.options().node_timeout),
        engine_(std::move(engine)) {}

  ~Attempt() override {
    cancellation_.cancel();
    ahead_.reset();
    rows_.reset();
    for (const Table& table : loaded_) engine_->unload(as_loaded(table));
  }

  void start(const std::vector<Spool>& inputs) {
    log_event(plan_, LogDestination::Level::Info, "started", context_.report);
    start_here(inputs);
    ahead_ = read_ahead(*rows_);
  }

  void start(const Shipment& shipment) {
    log_event(plan_, LogDestination::Level::Info, "sent", context_.report);
    start_timer();
    rows_ =
        engine_->as_node()->run(shipment.plan(), shipment.parts(), cancellation_, context_.report);
    ahead_ = read_ahead(*rows_);
  }

  const Table& table() const override { return table_; }

  bool next(Row& row) override {
    if (!timer_) return false;
    if (naming_the_node(context_, [&] { return ahead_->next(row); })) {
      timer_->count_row();
      return true;
    }
    log_event(plan_, LogDestination::Level::Info, fmt::format("gave {} rows", timer_->rows()),
              context_.report);
    timer_.reset();
    return false;
  }

 private:
  std::string at_node(const std::string& what) const {
    return what + " at " + node_label(plan_.node);
  }

  void start_timer() {
    timer_ = std::make_unique<Report::Timer>(context_.report, at_node(plan_.name), true);
  }

  void start_here(const std::vector<Spool>& inputs) {
    const Statements statements = statements_to_run(plan_);
    load_files(statements.tables);
    if (plan_.batching && !inputs.empty()) {
      start_timer();
      rows_ = std::make_unique<NodeRows>(plan_, *engine_, cancellation_, inputs.front().read());
      return;
    }
    for (std::size_t i = 0; i < inputs.size(); ++i) load_input(plan_.children[i], inputs[i]);
    log_event(plan_, LogDestination::Level::Debug, statements.query, context_.report);
    start_timer();
    auto rows = std::make_unique<NodeRows>(plan_, *engine_, cancellation_, nullptr);
    rows->start(statements);
    rows_ = std::move(rows);
  }

  void load_files(const std::vector<TableUse>& uses) {
    std::vector<TableInput> inputs;
    for (const TableFile& file : plan_.node.files) {
      for (const TableUse& use : uses) {
        if (!has_full_name(*use.table, file.table)) continue;
        TableInput& input = inputs.emplace_back(context_.executor.files().input(file));
        if (use.table->schema.empty())
          input.name = '"' + replace_all(use.table->name, "\"", "\"\"") + '"';
        break;
      }
    }
    const bool is_embedded = plan_.node.replicas.empty();
    LocalTables files(inputs, false);
    if (!is_embedded) loaded_ = files.tables();
    files.load(uses, *engine_, !is_embedded, cancellation_, context_.report);
  }

  void load_input(const ExecPlan& child, const Spool& rows) {
    const std::int64_t most = plan_.node.upload_limit.value_or(rows.size());
    if (rows.size() > most) {
      throw Error(
          "upload-limit"_code,
          fmt::format("{} rows are to be uploaded, but the node takes {}", rows.size(), most),
          "narrow the query, or try --strategy fetch");
    }
    const Table table = as_loaded(input_table(child));
    if (!plan_.node.replicas.empty()) loaded_.push_back(table);
    Report::Timer timer(context_.report, at_node("load " + child.name));
    const std::unique_ptr<RowReader> reader = rows.read();
    CountedRows counted(*reader, timer);
    engine_->load(table, counted, cancellation_);
  }

  StepContext context_;
  const ExecPlan& plan_;
  Table table_;
  Cancellation cancellation_;
  std::unique_ptr<Engine> engine_;
  std::vector<Table> loaded_;  ///< To drop. An embedded database simply goes.
  std::unique_ptr<Report::Timer> timer_;
  std::unique_ptr<RowReader> rows_;
  std::unique_ptr<RowReader> ahead_;
};

}  // namespace

std::unique_ptr<Engine> connect_node(const StepContext& context, const std::string& url) {
  return naming_the_node(context,
                         [&] { return context.executor.connect(url, context.cancellation); });
}

std::unique_ptr<RowReader> start_attempt(const StepContext& context, std::unique_ptr<Engine> engine,
                                         const std::vector<Spool>& inputs) {
  auto attempt = std::make_unique<Attempt>(context, std::move(engine));
  naming_the_node(context, [&] { attempt->start(inputs); });
  return attempt;
}

std::unique_ptr<RowReader> start_attempt(const StepContext& context, std::unique_ptr<Engine> engine,
                                         const Shipment& shipment) {
  auto attempt = std::make_unique<Attempt>(context, std::move(engine));
  naming_the_node(context, [&] { attempt->start(shipment); });
  return attempt;
}

}  // namespace adql
