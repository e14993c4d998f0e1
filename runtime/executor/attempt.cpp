#include "runtime/executor/attempt.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "runtime/engines/duckdb/driver.h"
#include "runtime/executor/file_pool.h"
#include "runtime/executor/log.h"
#include "runtime/executor/node_rows.h"
#include "runtime/executor/shipment.h"
#include "runtime/rows/counted_rows.h"
#include "runtime/rows/read_ahead.h"
#include "runtime/tables/hats/scan.h"
#include "runtime/tiles/tiled_query.h"
#include "schema/loaded_names.h"
#include "schema/overrides.h"

namespace adql {
namespace {

/// True if the user's own database or files answer the whole query, so that no node need be named.
bool is_whole_query(const ExecPlan& plan) {
  return plan.node.archive.empty() && plan.children.empty() && plan.name == "result";
}

/// Logs a failure, and gives it with the node's name.
Diagnostic at_the_node(const StepContext& context, const Error& error) {
  log_event(context.plan, LogDestination::Level::Error, error.what(), context.report);
  context.cancellation.check();
  Diagnostic diagnostic = error.diagnostic();
  if (!diagnostic.file.empty() || is_whole_query(context.plan)) return diagnostic;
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

class Attempt final : public BatchReader<> {
 public:
  Attempt(const StepContext& context, std::shared_ptr<Connection> connection)
      : context_(context),
        plan_(context.plan),
        table_{.columns = plan_.columns},
        cancellation_(&context.cancellation, context.executor.options().node_timeout),
        connection_(std::move(connection)),
        engine_(connection_->engine.get()) {
    engine_->report_to(&context.report);
  }

  ~Attempt() override {
    cancellation_.cancel();
    ahead_.reset();
    rows_.reset();
    engine_->report_to(nullptr);
    // An embedded database that is not kept is about to be destroyed, so its tables need no
    // dropping.
    if (plan_.node.replicas.empty() && !keeps_files()) return;
    for (const Table& table : loaded_) engine_->unload(table);
  }

  void start(const std::vector<Spool>& inputs, FolderDelivery& delivery) {
    log_event(plan_, LogDestination::Level::Info, "started", context_.report);
    blaming_damaged_files([&] { start_here(inputs, delivery); });
  }

  void start(const Shipment& shipment) {
    log_event(plan_, LogDestination::Level::Info, "sent", context_.report);
    start_timer();
    rows_ =
        engine_->as_node()->run(shipment.plan(), shipment.parts(), cancellation_, context_.report);
  }

  const Table& table() const override { return table_; }

  bool next_batch(Batch& batch) override {
    if (!timer_) return false;
    batch = {};
    const auto fetch = [&] { return (ahead_ ? ahead_ : rows_)->next_batch(batch); };
    if (naming_the_node(context_, [&] { return blaming_damaged_files(fetch); })) {
      timer_->count_rows(batch.rows);
      // For fewer rows, a thread costs more than it saves.
      if (!ahead_ && timer_->rows() >= 500) ahead_ = read_ahead(*rows_);
      return true;
    }
    log_event(plan_, LogDestination::Level::Info, fmt::format("gave {} rows", timer_->rows()),
              context_.report);
    timer_.reset();
    connection_->mark_good();
    return false;
  }

 private:
  /// An engine does not say which file it could not decode, but that file's own reader does.
  template <typename Work>
  std::invoke_result_t<Work> blaming_damaged_files(const Work& work) {
    try {
      return work();
    } catch (const EngineError&) {
      for (const auto& [file, columns] : scanned_) {
        const std::unique_ptr<TableReader> reader = context_.executor.files().input(file).open();
        reader->want_only(columns);
        for (Batch batch; reader->next_batch(batch);) cancellation_.check();
      }
      throw;
    }
  }

  std::string at_node(const std::string& what) const {
    return what + " at " + node_label(plan_.node);
  }

  void start_timer() {
    timer_ = std::make_unique<Report::Timer>(
        context_.report, is_whole_query(plan_) ? "query" : at_node(plan_.name), true);
    timer_->follow([engine = engine_] { return engine->share_done(); });
  }

  bool keeps_files() const {
    return context_.executor.options().reuse == ExecutorOptions::Reuse::Files;
  }

  void start_here(const std::vector<Spool>& inputs, FolderDelivery& delivery) {
    const Statements statements = statements_to_run(plan_);
    load_files(statements.tables);
    const StepContext here{context_.executor, plan_, cancellation_, context_.report};
    if (plan_.batching) {
      start_timer();
      rows_ = rows_in_batches(here, *engine_, inputs);
      return;
    }
    for (std::size_t i = 0; i < inputs.size(); ++i) load_input(plan_.children[i], inputs[i]);
    log_event(plan_, LogDestination::Level::Debug, statements.query, context_.report);
    start_timer();
    if (dialect_of(plan_.node).target.sky_kernels) return start_embedded(statements);
    delivery.is_done =
        !delivery.path.empty() &&
        engine_->write_folder(statements, plan_.columns, delivery.path, cancellation_);
    rows_ = delivery.is_done ? Spool(table_, 0).read()
                             : rows_of_statements(here, *engine_, statements, plan_.columns);
  }

  void start_embedded(const Statements& statements) {
    const auto catalogue_of = [this](const Table& table) {
      const auto found = catalogues_.find(loaded_table_name(table));
      return table.temporary && found != catalogues_.end() ? found->second : nullptr;
    };
    if (query_ && !catalogues_.empty()) {
      rows_ = tiles::run_by_tile(
          *query_, {*engine_, catalogue_of, resources(), cancellation_, context_.report, loaded_});
    }
    const auto compile = [&](Spatial spatial) {
      return spatial == Spatial::Auto ? statements : portable_statements(plan_);
    };
    if (!rows_) rows_ = run_compiled(*engine_, compile, plan_.columns, cancellation_);
  }

  const Resources& resources() const { return context_.executor.options().read.resources; }

  void load_files(const std::vector<TableUse>& uses) {
    for (const TableUse& use : uses) {
      const auto file = std::ranges::find_if(plan_.node.files, [&](const TableFile& candidate) {
        return has_full_name(*use.table, candidate.table);
      });
      const std::string name = loaded_table_name(*use.table);
      if (file == plan_.node.files.end() || connection_->kept_files.contains(name)) continue;
      loaded_.push_back({.name = name});
      if (stream_resident(*file, use)) continue;
      const std::unique_ptr<TableReader> reader = context_.executor.files().input(*file).open();
      if (reader->catalogue()) {
        load_catalogue(*file, *reader, use);
        continue;
      }
      const bool is_complete = load_file(*file, *reader, use);
      // Each query that reads a file that was cut short must say so, and so loads it again.
      if (!keeps_files() || !is_complete) continue;
      loaded_.pop_back();
      connection_->kept_files.insert(name);
    }
  }

  tiles::Selection selection_for(const TableUse& use, const tiles::PositionColumns& position) {
    if (!query_) query_ = optimised_query(plan_);
    return query_ ? tiles::selection_of(query_->program, *use.table, position) : tiles::Selection();
  }

  /// Returns false if the file is not resident, or the engine needs a copy of its own.
  bool stream_resident(const TableFile& file, const TableUse& use) {
    const auto resident = context_.executor.files().resident(file);
    if (!resident) return false;
    const auto whole = context_.executor.files().input(file).open();
    const ChosenColumns chosen(*whole, use, false);
    const auto& position = resident->position();
    const auto rows = position ? resident->rows_in(selection_for(use, *position).region) : nullptr;
    Table table = chosen.table();
    table.row_count = rows ? std::ssize(*rows) : whole->table().row_count;
    return engine_->stream(table, [resident, rows, columns = chosen.positions()] {
      return resident->read(columns, rows);
    });
  }

  /// The engine gets only the part of the sky that this query needs, so the table is never kept.
  void load_catalogue(const TableFile& file, TableReader& reader, const TableUse& use) {
    const ChosenColumns chosen(reader, use, false);
    const hats::Scan scan{reader.catalogue(), chosen.positions(),
                          selection_for(use, reader.catalogue()->position())};
    catalogues_[chosen.table().name] = scan.catalogue;
    Table table = chosen.table();
    table.row_count = use.table->row_count;
    const auto open = [this, scan, name = "load " + file.table] {
      const bool is_shipped = !plan_.node.replicas.empty();
      return std::make_unique<ReportedRows>(hats::read_all(scan, resources(), cancellation_),
                                            context_.report, name, is_shipped);
    };
    if (engine_->stream(table, open)) return;
    const std::optional<ParquetScan> files = scan.files();
    if (!files || !engine_->scan(table, *files, scan.columns))
      engine_->load(table, *open(), cancellation_);
  }

  /// Returns false if the file says that it lacks rows.
  bool load_file(const TableFile& file, TableReader& reader, const TableUse& use) {
    Report::Timer timer(context_.report, "load " + file.table, !plan_.node.replicas.empty(),
                        reader.table().row_count.value_or(0));
    ChosenColumns chosen(reader, use, keeps_files());
    const ParquetScan* files = reader.parquet_scan();
    if (files != nullptr && engine_->scan(chosen.table(), *files, chosen.positions())) {
      scanned_.emplace_back(file, chosen.positions());
      timer.count_rows(static_cast<std::size_t>(reader.table().row_count.value_or(0)));
    } else {
      const std::unique_ptr<RowReader> ahead = read_ahead(chosen);
      CountedRows counted(*ahead, timer);
      engine_->load(chosen.table(), counted, cancellation_);
    }
    if (!reader.truncated()) return true;
    context_.report.mark_partial(
        "truncated-input"_code,
        fmt::format("table {} lacks rows: its service cut it short", file.table));
    return false;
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
    if (connection_->kept_files.erase(table.name) > 0) engine_->unload(table);
    loaded_.push_back(table);
    Report::Timer timer(context_.report, at_node("load " + child.name), false, rows.size());
    const std::unique_ptr<RowReader> reader = rows.read();
    CountedRows counted(*reader, timer);
    engine_->load(table, counted, cancellation_);
  }

  StepContext context_;
  const ExecPlan& plan_;
  Table table_;
  Cancellation cancellation_;
  std::shared_ptr<Connection> connection_;
  Engine* engine_;
  std::vector<Table> loaded_;  ///< To drop at the end.
  /// The files that the engine reads for itself, each with the places of the columns that it reads.
  std::vector<std::pair<TableFile, std::vector<std::size_t>>> scanned_;
  /// By their tables' names in the engine.
  std::map<std::string, std::shared_ptr<const hats::Catalogue>> catalogues_;
  std::optional<BoundQuery> query_;  ///< Only for tables that can be read in part.
  std::unique_ptr<Report::Timer> timer_;
  std::unique_ptr<RowReader> rows_;
  std::unique_ptr<RowReader> ahead_;
};

}  // namespace

std::shared_ptr<Connection> connect_node(const StepContext& context, const std::string& url) {
  return naming_the_node(context, [&] {
    return context.executor.borrow(context.plan.node, url, context.cancellation);
  });
}

std::unique_ptr<RowReader> start_attempt(const StepContext& context,
                                         std::shared_ptr<Connection> connection,
                                         const std::vector<Spool>& inputs,
                                         FolderDelivery& delivery) {
  auto attempt = std::make_unique<Attempt>(context, std::move(connection));
  naming_the_node(context, [&] { attempt->start(inputs, delivery); });
  return attempt;
}

std::unique_ptr<RowReader> start_attempt(const StepContext& context,
                                         std::shared_ptr<Connection> connection,
                                         const Shipment& shipment) {
  auto attempt = std::make_unique<Attempt>(context, std::move(connection));
  naming_the_node(context, [&] { attempt->start(shipment); });
  return attempt;
}

}  // namespace adql
