#pragma once

#include <memory>
#include <string>
#include <vector>

#include "plan/signature/plan_cache.h"
#include "runtime/executor/describe.h"
#include "runtime/executor/executor.h"

// From a query to its rows, over files, a database, archives, or all of them.
//
//   Session session({.files = {file_input("stars", "stars.csv")}});
//   const Planning planning = session.plan(query);
//   if (planning.ok()) rows = all_rows(*session.run(planning.plan, cancellation, report));

namespace adql {

/// The first three give the tables that a query names with no archive.
struct Sources {
  Catalog published;     ///< Tablesets, functions and footprints.
  std::string database;  ///< A URL. If it is empty, an embedded SQLite serves.
  std::vector<TableInput> files;
  std::vector<MatchOverride> overrides;
  std::string query;  ///< If there is only one. Archives that it cannot be using are left alone.
  Federation federation;
};

/// An Executor whose sources have been asked for their tables, so that it is ready to plan.
class Session {
 public:
  enum class Purpose {
    Plan,         ///< Nothing that has a tableset is contacted.
    Describe,     ///< With no database, published tables count even if no file holds their rows.
    OneQuery,     ///< A query loads its files afresh, with only the columns that it uses.
    ManyQueries,  ///< Each file is loaded once.
  };

  /// Connects, opens the files, and puts their metadata together. Throws Error.
  explicit Session(const Sources& sources, Purpose purpose = Purpose::ManyQueries,
                   const Cancellation& cancellation = Cancellation(), ExecutorOptions options = {});

  Executor& executor() { return *executor_; }
  /// Every table that a query can name.
  const Catalog& catalog() const { return catalog_; }
  /// Where the published metadata and the stored tables disagree.
  const Diagnostics& warnings() const { return description_.warnings; }
  /// That of the database, or of the embedded SQLite.
  const Dialect& dialect() const;
  /// Throws EngineError if an archive that has no tableset did not answer.
  void require_all_answered() const;

  /// Problems with the query come back as diagnostics. But if planning fails and an archive did not
  /// answer, that is the likely cause, and is thrown as EngineError.
  Planning plan(std::string_view query, const PlanOptions& options = {},
                PlanCache* cache = nullptr) const;

  /// As Executor::run().
  std::unique_ptr<RowReader> run(const ExecPlan& plan, const Cancellation& cancellation,
                                 Report& report);
  /// Runs a good translation into dialect() as a plan of one node. The reader must be destroyed
  /// before the next such call.
  std::unique_ptr<RowReader> run(const Translation& translation, const Cancellation& cancellation,
                                 Report& report);

 private:
  PlanNode own_node() const;

  std::unique_ptr<Executor> executor_;
  Description description_;
  Catalog catalog_;
  ExecPlan translated_;
};

}  // namespace adql
