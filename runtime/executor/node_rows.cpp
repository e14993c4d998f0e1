#include "runtime/executor/node_rows.h"

#include <fmt/core.h>

#include <algorithm>

#include "plan/batches.h"
#include "runtime/executor/large_fetch.h"
#include "runtime/executor/log.h"
#include "runtime/tables/memory/listed_rows.h"

namespace adql {
namespace {

std::int64_t most_rows_for(const StepContext& context) {
  return is_service(context.plan.node) ? context.executor.options().max_fetch : Estimate::unknown;
}

class StatementRows final : public RowReader {
 public:
  StatementRows(const StepContext& context, Engine& engine, const Statements& statements,
                const std::vector<Column>& columns)
      : plan_(context.plan),
        table_{.columns = columns},
        most_(most_rows_for(context)),
        rows_(run_statements(engine, statements, columns, context.cancellation)) {}

  const Table& table() const override { return table_; }
  bool next(Row& row) override { return rows_ && (rows_->next(row) ? count(1) : finish()); }
  bool next_batch(Batch& batch) override {
    return rows_ && (rows_->next_batch(batch) ? count(batch.rows) : finish());
  }

 private:
  bool count(std::size_t rows) {
    count_ += static_cast<std::int64_t>(rows);
    if (count_ > most_) stop_large_fetch(plan_, most_);
    return true;
  }

  bool finish() {
    rows_.reset();
    if (count_ != plan_.node.row_limit) return false;
    throw Error(
        "row-limit"_code,
        fmt::format("a result has the most rows that the node gives, {}, so it may be cut", count_),
        "narrow the query, as with a smaller region");
  }

  const ExecPlan& plan_;
  Table table_;
  std::int64_t most_;
  std::unique_ptr<RowReader> rows_;
  std::int64_t count_ = 0;
};

class BatchedRows final : public RowReader {
 public:
  BatchedRows(const StepContext& context, Engine& engine, const std::vector<Spool>& inputs)
      : context_(context),
        engine_(engine),
        table_{.columns = context.plan.columns},
        batches_(context.plan),
        batching_(context.plan.batching.value_or(Batching{})),
        size_(static_cast<std::size_t>(std::max<std::int64_t>(batching_.size, 1))),
        source_(inputs.empty() ? nullptr : inputs.front().read()),
        total_(inputs.empty() ? std::ssize(batching_.cones) : inputs.front().size()),
        progress_(context.report, "ask " + node_label(context.plan.node), false, total_) {
    for (const Disc& cone : batching_.cones) waiting_.push_back({cone.lon, cone.lat, cone.radius});
  }

  ~BatchedRows() override {
    rows_.reset();
    if (batching_.uploads) engine_.unload(upload_);
  }

  const Table& table() const override { return table_; }

  bool next(Row& row) override {
    do {
      while (rows_ && rows_->next(row)) {
        if (++received_ > most_) stop_large_fetch(context_.plan, most_);
        if (batches_.admit(row)) return true;
      }
      rows_.reset();
    } while (start_batch());
    return false;
  }

 private:
  bool start_batch() {
    for (Row row; source_ && waiting_.size() < size_ && source_->next(row);)
      waiting_.push_back(row);
    if (waiting_.empty()) return false;
    BatchQuery batch = batches_.start(std::span(waiting_).first(std::min(size_, waiting_.size())));
    const std::size_t uploaded = batch.upload_rows.size();
    try {
      send(batch);
    } catch (const Error& error) {
      // A limit in bytes, or one that the service does not declare, shows only now.
      if (error.diagnostic().code != "upload-limit" || uploaded <= 1) throw;
      size_ = batch.taken / 2;
      return true;
    }
    waiting_.erase(waiting_.begin(), waiting_.begin() + static_cast<std::ptrdiff_t>(batch.taken));
    progress_.count_rows(batch.taken);
    log_event(context_.plan, LogDestination::Level::Info,
              fmt::format("asked about {} of {}", progress_.rows(), total_), context_.report);
    return true;
  }

  void send(BatchQuery& batch) {
    if (batch.statements.query.empty()) return;
    if (!batch.upload_rows.empty()) {
      upload_ = batch.upload;
      ListedRows rows(upload_, std::make_shared<std::vector<Row>>(std::move(batch.upload_rows)));
      engine_.load(upload_, rows, context_.cancellation);
    }
    log_event(context_.plan, LogDestination::Level::Debug, batch.statements.query, context_.report);
    rows_ = rows_of_statements(context_, engine_, batch.statements, batch.columns);
  }

  StepContext context_;
  Engine& engine_;
  Table table_;
  Batches batches_;
  Batching batching_;
  std::size_t size_;
  std::unique_ptr<RowReader> source_;
  std::int64_t total_;
  Report::Timer progress_;
  std::vector<Row> waiting_;  ///< Read from the source, but not yet asked about.
  std::int64_t most_ = most_rows_for(context_);
  std::int64_t received_ = 0;
  Table upload_;
  std::unique_ptr<RowReader> rows_;
};

}  // namespace

std::unique_ptr<RowReader> rows_of_statements(const StepContext& context, Engine& engine,
                                              const Statements& statements,
                                              const std::vector<Column>& columns) {
  return std::make_unique<StatementRows>(context, engine, statements, columns);
}

std::unique_ptr<RowReader> rows_in_batches(const StepContext& context, Engine& engine,
                                           const std::vector<Spool>& inputs) {
  return std::make_unique<BatchedRows>(context, engine, inputs);
}

}  // namespace adql
