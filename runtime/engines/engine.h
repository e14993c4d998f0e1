#pragma once

#include <memory>
#include <string>
#include <vector>

#include "dialects/translate.h"
#include "runtime/io/cancellation.h"
#include "runtime/rows/rows.h"
#include "schema/catalog.h"

namespace adql {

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
  /// The same, but a table that `query` does not mention may lack its columns.
  virtual Catalog catalog_for(const std::string& /*query*/, const Cancellation& cancellation) {
    return catalog(cancellation);
  }

  /// Makes `rows` available to later queries as the temporary table `table`, whose columns they
  /// match, with its indexes. A service keeps them, to upload with each query that names them.
  virtual void load(const Table& table, RowReader& rows, const Cancellation& cancellation) = 0;
  /// Forgets a table, whether or not its load finished. Ending the session does the same.
  virtual void unload(const Table& table) noexcept = 0;

  /// Runs a statement that gives no rows.
  virtual void execute(const std::string& statement, const Cancellation& cancellation) = 0;

  /// Streams a query's rows, as values of the columns' types. Destroying the reader early stops the
  /// query. `cancellation` must outlive it.
  virtual std::unique_ptr<RowReader> query(const std::string& statement,
                                           const std::vector<Column>& columns,
                                           const Cancellation& cancellation) = 0;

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

}  // namespace adql
