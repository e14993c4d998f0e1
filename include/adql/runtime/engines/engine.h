#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "adql/dialects/translate.h"
#include "adql/runtime/io/io.h"
#include "adql/runtime/rows/rows.h"

// What a driver implements.

namespace adql {

struct ParquetScan;
struct PlanNode;
class RemoteNode;

/// One session with something that runs queries: a database, or a remote service.
///
/// One thread uses it at a time, and a reader must be destroyed before the next call. Every call
/// stops soon after its Cancellation asks, and stops the remote work too. An EngineError means that
/// the engine failed, so that a replica might do better; a plain Error lies in the query or the
/// data.
class Engine {
 public:
  virtual ~Engine() = default;

  /// The name of the dialect that it speaks, such as "postgres".
  virtual std::string dialect() const = 0;

  /// Its tables and views, with types, keys, indexes and estimated rows.
  virtual Catalog catalog(const Cancellation& cancellation) = 0;
  /// The same, but a table that `query` does not mention may lack its columns or their types.
  virtual Catalog catalog_for(const std::string& /*query*/, const Cancellation& cancellation) {
    return catalog(cancellation);
  }
  /// Its functions and features alone, if it can tell them without listing its tables.
  virtual Catalog abilities() const { return {}; }

  /// Makes `rows` available to later queries as the temporary table `table`, whose columns they
  /// match, with its indexes. A service keeps them, to upload with each query that names them.
  virtual void load(const Table& table, RowReader& rows, const Cancellation& cancellation) = 0;
  /// The same for these columns of Parquet files, which the engine then reads for itself as far as
  /// each query needs. Returns false if it cannot.
  virtual bool scan(const Table& /*table*/, const ParquetScan& /*files*/,
                    const std::vector<std::size_t>& /*columns*/) {
    return false;
  }
  /// The same for rows that it then reads whenever a query needs them, and does not keep. Returns
  /// false if it cannot.
  virtual bool stream(const Table& /*table*/, const OpenRows& /*open*/) { return false; }
  /// Forgets a table, whether or not its load finished. Ending the session does the same.
  virtual void unload(const Table& table) noexcept = 0;

  /// Runs a statement that gives no rows.
  virtual void execute(const std::string& statement, const Cancellation& cancellation) = 0;

  /// Streams a query's rows, as values of the columns' types. Destroying the reader early stops the
  /// query. `cancellation` must outlive it.
  virtual std::unique_ptr<RowReader> query(const std::string& statement,
                                           const std::vector<Column>& columns,
                                           const Cancellation& cancellation) = 0;

  /// Has the engine's own machines write a script's rows as a new folder of Parquet files, whole or
  /// not at all. Returns false if it cannot.
  virtual bool write_folder(const Statements& /*statements*/,
                            const std::vector<Column>& /*columns*/, const std::string& /*path*/,
                            const Cancellation& /*cancellation*/) {
    return false;
  }

  /// Where an engine that knows how far a statement has got is to say so. Null for nowhere.
  virtual void report_to(Report* /*report*/) {}
  /// How far the running statement has got, from 0 to 1, if that is known. Any thread may ask.
  virtual std::optional<double> share_done() const { return std::nullopt; }

  /// How many rows a query would give at most, if the engine can be asked that.
  virtual std::optional<std::int64_t> count_rows(const std::string& /*statement*/,
                                                 const Cancellation& /*cancellation*/) {
    return std::nullopt;
  }

  /// Frees whatever else the statements of a script have left, once its reader is destroyed.
  virtual void end_script() noexcept {}

  /// Copies into `node` the facts that the planner needs, such as the engine's limit on uploads.
  virtual void state_limits(PlanNode& /*node*/) const {}

  /// Null unless it is another copy of adqlc, which is sent whole plans in place of statements.
  virtual const RemoteNode* as_node() const { return nullptr; }
};

/// Runs the setup and streams the query's rows. The cleanup runs when the reader is destroyed, or
/// at once if there is a failure before that.
std::unique_ptr<RowReader> run_statements(Engine& engine, const Statements& statements,
                                          const std::vector<Column>& columns,
                                          const Cancellation& cancellation);

/// The rows of one statement, as the engine's client library gives them.
class Cursor {
 public:
  /// Reads past any rows that are left, so that the connection can be used again.
  virtual ~Cursor() = default;
  /// Fills `row`, which already has the right width.
  virtual bool fetch(Row& row) = 0;
};

/// What the SQL engines share. A subclass makes plain blocking calls; this class cancels them,
/// gives values their types, and makes temporary tables.
class Database : public Engine {
 public:
  Catalog catalog(const Cancellation& cancellation) final { return catalog_for("", cancellation); }
  Catalog catalog_for(const std::string& query, const Cancellation& cancellation) final;
  void load(const Table& given, RowReader& rows, const Cancellation& cancellation) final;
  void unload(const Table& table) noexcept final;
  void execute(const std::string& statement, const Cancellation& cancellation) final;
  std::unique_ptr<RowReader> query(const std::string& statement, const std::vector<Column>& columns,
                                   const Cancellation& cancellation) final;

  /// All the rows of a small query with `width` columns, as they come.
  std::vector<Row> select(const std::string& statement, std::size_t width);

 protected:
  virtual Catalog read_catalog() = 0;
  /// Fills in what is too slow to find for all tables, such as types that only values can show.
  virtual void infer_types(Table& /*table*/) {}
  virtual void run(const std::string& statement) = 0;
  virtual std::unique_ptr<Cursor> open(const std::string& statement,
                                       const std::vector<Column>& columns) = 0;

  virtual std::string quote(std::string_view name) const;
  std::string temporary_name(const Table& table) const;
  virtual std::string column_type(Type type) const = 0;
  /// Copies rows into a table that exists, in the engine's fastest way.
  virtual void insert(const Table& table, RowReader& rows) = 0;
  /// Either is empty if there is nothing to be done.
  virtual std::string index_statement(const Table& table, std::size_t index) const;
  virtual std::string analyse_statement(const Table& table) const = 0;

  /// These two are called from another thread: stop the running statement; cut the connection.
  virtual void interrupt() = 0;
  virtual void sever() {}

 private:
  class Reader;
  template <typename Work>
  auto cancellably(const Cancellation& cancellation, const Work& work);
};

/// Opens a session through the driver for the URL's scheme. Throws Error.
std::unique_ptr<Engine> connect(const std::string& url, const Cancellation& cancellation);

}  // namespace adql
