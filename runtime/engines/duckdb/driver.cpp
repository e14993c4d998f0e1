#include "runtime/engines/duckdb/driver.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "base/text.h"
#include "runtime/engines/cells.h"
#include "runtime/engines/database.h"
#include "runtime/engines/duckdb/arithmetic.h"
#include "runtime/engines/duckdb/array_kernels.h"
#include "runtime/engines/duckdb/held_table.h"
#include "runtime/engines/duckdb/shape_kernels.h"
#include "runtime/engines/duckdb/sky_kernels.h"
#include "runtime/engines/watchdog.h"
#include "runtime/io/scratch_folder.h"
#include "runtime/tables/common/cells.h"
#include "runtime/tables/parquet/array_text.h"
#include "runtime/tables/parquet/scan.h"
#include "schema/loaded_names.h"

namespace adql {
namespace {

/// How the memory limit is shared out.
struct MemoryShares {
  explicit MemoryShares(std::uint64_t limit)
      : duckdb(limit / 2),
        kernels(limit / 8 * 3),
        // Reading tables back from a file costs little, so a large limit does not raise this.
        tables(std::min(limit / 8, std::uint64_t{256} << 20U)) {}

  std::uint64_t duckdb;
  std::uint64_t kernels;
  std::uint64_t tables;
};

void check_text(const Array& cells, std::size_t rows, const Column& column) {
  for (std::size_t row = 0; cells.layout == Array::Layout::Text && row < rows; ++row) {
    if (!cells.is_null(row) && !is_valid_text(cells.text(row)))
      throw Error("bad-stored-value"_code, describe_bad_cell(cells.text(row), column));
  }
}

/// DuckDB's own text is UTF-8, but may have a NUL, at which other programs would cut it.
bool has_nul(const Array& cells, std::size_t rows) {
  return cells.layout == Array::Layout::Text &&
         std::string_view(cells.cells<char>() + cells.offsets[0],
                          cells.cells<char>() + cells.offsets[rows])
                 .find('\0') != std::string_view::npos;
}

/// DuckDB takes it for granted that its text is UTF-8.
class CheckedRows final : public BatchReader<> {
 public:
  CheckedRows(RowReader& rows, const Cancellation& cancellation)
      : rows_(rows), cancellation_(cancellation) {}
  const Table& table() const override { return rows_.table(); }

  bool next_batch(Batch& batch) override {
    cancellation_.check();
    if (!rows_.next_batch(batch)) return false;
    for (std::size_t i = 0; i < batch.columns.size(); ++i)
      check_text(batch.columns[i], batch.rows, table().columns[i]);
    return true;
  }

 private:
  RowReader& rows_;
  const Cancellation& cancellation_;
};

class DuckDb final : public Engine {
 public:
  DuckDb(const std::string& path, const Resources& resources, std::vector<std::string> readable)
      : threads_(resources.thread_count()),
        memory_(resources.memory_limit()),
        readable_(std::move(readable)),
        kernels_(memory_.kernels, threads_),
        database_(path, settings(!path.empty())),
        connection_(database_),
        batch_tables_(connection_) {
    duck::add_functions(connection_, kernels_.functions());
    duck::add_functions(connection_, shapes_.functions());
    duck::add_functions(connection_, array_kernels());
    duck::add_functions(connection_, checked_arithmetic());
    // A template puts a value under CASE WHEN adql_barrier() to have it computed only once.
    const auto always = [](duck::Call& call) {
      std::fill_n(call.result.cells<bool>(), call.rows, true);
    };
    duck::add_functions(connection_, {parquet::array_text_function(),
                                      {"adql_barrier", {}, DUCKDB_TYPE_BOOLEAN, always, true}});
  }

  std::string dialect() const override { return "duckdb"; }

  Catalog catalog(const Cancellation& /*cancellation*/) override {
    return read_duckdb_catalog(connection_);
  }

  void load(const Table& given, RowReader& rows, const Cancellation& cancellation) override {
    const Table table = as_loaded(given);
    CheckedRows checked(rows, cancellation);
    std::uint64_t room = memory_.tables;
    for (const auto& entry : loaded_) room -= entry.second.bytes_in_memory;
    const Spool spool(checked, room);
    HeldTable held = hold_table(table.columns, spool, threads_, batch_tables_);
    create_view(table, held.query);
    loaded_[table.name] = {held.batches, spool.bytes_in_memory()};
  }

  bool scan(const Table& table, const ParquetScan& files,
            const std::vector<std::size_t>& columns) override {
    for (const std::string& path : files.paths()) {
      if (std::ranges::find(readable_, path) != readable_.end()) continue;
      if (is_confined_) return false;
      readable_.push_back(path);
    }
    create_view(table, files.query(columns, true));
    loaded_[table.name] = {std::make_shared<ParquetScan>(files)};
    return true;
  }

  bool stream(const Table& given, const OpenRows& open) override {
    const Table table = as_loaded(given);
    const HeldTable held = stream_table(table, open, threads_, batch_tables_);
    create_view(table, held.query);
    loaded_[table.name] = {held.batches};
    return true;
  }

  void unload(const Table& table) noexcept override {
    clean_up(*this, "DROP VIEW IF EXISTS temp." + duck::name_in_sql(table.name));
    loaded_.erase(table.name);
  }

  void execute(const std::string& statement, const Cancellation& cancellation) override {
    cancellation.check();
    confine();
    const Watchdog watchdog(cancellation, [this] { connection_.interrupt(); });
    blaming_cancellation(cancellation, [&] { connection_.execute(statement); });
  }

  std::unique_ptr<RowReader> query(const std::string& statement, const std::vector<Column>& columns,
                                   const Cancellation& cancellation) override {
    cancellation.check();
    confine();
    has_unread_rows_ = true;
    return std::make_unique<Reader>(*this, statement, columns, cancellation);
  }

  std::optional<double> share_done() const override {
    const double share = connection_.share_done();
    return share > 0 ? share : batch_tables_.share_scanned();
  }

  void end_script() noexcept override {
    // A query that was not read to its end goes on until the next one starts.
    if (std::exchange(has_unread_rows_, false)) {
      connection_.interrupt();
      clean_up(*this, "SELECT 1");
    }
    kernels_.clear();
    shapes_.clear();
  }

 private:
  class Reader final : public BatchReader<> {
   public:
    Reader(DuckDb& engine, const std::string& statement, const std::vector<Column>& columns,
           const Cancellation& cancellation)
        : engine_(engine),
          table_{.columns = columns},
          cancellation_(cancellation),
          watchdog_(cancellation, [&engine] { engine.connection_.interrupt(); }),
          result_(blaming_cancellation(cancellation,
                                       [&] { return engine.connection_.stream(statement); })) {}

    const Table& table() const override { return table_; }

    bool next_batch(Batch& batch) override {
      cancellation_.check();
      if (!result_) return false;
      if (!blaming_cancellation(cancellation_, [&] { return result_->next_batch(batch); })) {
        result_.reset();
        engine_.has_unread_rows_ = false;
        return false;
      }
      for (std::size_t i = 0; i < table_.columns.size(); ++i) {
        Array& cells = batch.columns.at(i);
        if (has_nul(cells, batch.rows)) check_text(cells, batch.rows, table_.columns[i]);
        conform(cells, batch.rows, table_.columns[i]);
      }
      return true;
    }

   private:
    DuckDb& engine_;
    Table table_;
    const Cancellation& cancellation_;
    Watchdog watchdog_;
    std::unique_ptr<duck::Result> result_;
  };

  struct Loaded {
    std::shared_ptr<const void> rows;  ///< What its view needs to stay alive.
    std::size_t bytes_in_memory = 0;
  };

  duck::Settings settings(bool is_file) const {
    return {{"access_mode", is_file ? "read_only" : "automatic"},
            {"threads", std::to_string(threads_)},
            {"memory_limit", fmt::format("{}b", memory_.duckdb)},
            {"temp_directory", spill_folder_.path()},
            // It fails on some subqueries with TOP.
            {"disabled_optimizers", "top_n_window_elimination"},
            {"disable_database_invalidation", "true"}};
  }

  void create_view(const Table& table, const std::string& query) {
    std::vector<std::string> names;
    names.reserve(table.columns.size());
    for (const Column& column : table.columns) names.push_back(duck::name_in_sql(column.name));
    connection_.execute(fmt::format("CREATE TEMPORARY VIEW {} ({}) AS {}",
                                    duck::name_in_sql(table.name), join(names, ", "), query));
  }

  /// DuckDB lets this be done only once, so it waits for the first SQL that a user had a hand in.
  void confine() {
    if (is_confined_) return;
    connection_.execute(fmt::format(
        "SET enable_progress_bar = true; SET enable_progress_bar_print = false; "
        "SET integer_division = true; SET streaming_buffer_size = '{}b'; "
        "SET allowed_paths = {}; SET enable_external_access = false; SET lock_configuration = true",
        memory_.tables / 6, duck::list_in_sql(readable_)));
    is_confined_ = true;
  }

  std::size_t threads_;
  MemoryShares memory_;
  std::vector<std::string> readable_;
  bool is_confined_ = false;
  bool has_unread_rows_ = false;
  std::map<std::string, Loaded> loaded_;
  SkyKernels kernels_;
  ShapeKernels shapes_;
  ScratchFolder spill_folder_;
  duck::Database database_;
  duck::Connection connection_;
  duck::BatchTables batch_tables_;
};

}  // namespace

std::unique_ptr<RowReader> run_compiled(Engine& engine, const Compile& compile,
                                        const std::vector<Column>& columns,
                                        const Cancellation& cancellation) {
  const Statements statements = compile(Spatial::Auto);
  try {
    return run_statements(engine, statements, columns, cancellation);
  } catch (const Error& error) {
    if (error.diagnostic().code != "out-of-memory") throw;
    const Statements portable = compile(Spatial::Portable);
    if (portable.query == statements.query && portable.setup == statements.setup) throw;
    return run_statements(engine, portable, columns, cancellation);
  }
}

std::unique_ptr<Engine> open_duckdb(const std::string& path, const Resources& resources,
                                    std::vector<std::string> readable) {
  if (path.empty()) return std::make_unique<DuckDb>(path, resources, std::move(readable));
  // DuckDB would take some names for other databases, and a table file for a view of it.
  const std::string plain = path.starts_with('/') ? path : "./" + path;
  try {
    if (read_bytes(*open_local_source(plain), 12).find("DUCK") != 8)
      throw EngineError("cannot-connect"_code, "the file is not a DuckDB database");
    return std::make_unique<DuckDb>(plain, resources, std::move(readable));
  } catch (const Error& error) {
    throw_connection_failure("duckdb:" + path, error.what());
  }
}

}  // namespace adql
