#pragma once

#include <functional>
#include <memory>
#include <string>

#include "plan/exec_plan.h"
#include "plan/federation.h"
#include "plan/plan.h"
#include "runtime/engines/registry/drivers.h"
#include "runtime/executor/connection_pool.h"
#include "runtime/executor/file_pool.h"
#include "runtime/rows/report.h"

// Runs every plan, whether it has one node or many. Session (runtime/run.h) takes these steps for
// you:
//
//   Executor executor(federation);
//   describe_archives(executor, ...);  // describe.h
//   const Planning planning = plan(query, executor.federation(), {.prober = executor.prober(...)});
//   const auto rows = executor.run(planning.plan, cancellation, report);

namespace adql {

struct ExecutorOptions {
  /// A node that has not finished a step by then has failed, and a replica is tried. 0 is no limit.
  Cancellation::Seconds node_timeout{};
  Cancellation::Seconds probe_timeout{5};
  ReadOptions read;
  /// Every connection is made through this, so a service can limit whom it contacts.
  std::function<std::unique_ptr<Engine>(const std::string& url, const Cancellation&)> connect =
      adql::connect;
  /// May give a child's rows from elsewhere. If it gives null, the child is run as usual.
  std::function<std::unique_ptr<RowReader>(const ExecPlan& child, const Cancellation&)> delegate;

  enum class Reuse {
    Nothing,      ///< Each step connects afresh.
    Connections,  ///< Sessions stay open for later steps and queries.
    Files,        ///< So do the files that are loaded in them, with all their columns.
  } reuse = Reuse::Nothing;
};

class Executor {
 public:
  /// The federation gives the passwords that plans leave out. It may be empty.
  explicit Executor(Federation federation = {}, ExecutorOptions options = {});

  Federation& federation() { return federation_; }
  const ExecutorOptions& options() const { return options_; }
  FilePool& files() { return files_; }
  /// Adds the password. The empty URL is an embedded SQLite.
  std::unique_ptr<Engine> connect(const std::string& url, const Cancellation& cancellation) const;
  /// The same for one of a node's replicas, but from the pool if the options say so.
  std::shared_ptr<Connection> borrow(const PlanNode& node, const std::string& url,
                                     const Cancellation& cancellation);

  /// Runs the children, and starts the root. A plan with a destination gives no rows. The reader
  /// must be destroyed before the executor and the arguments. Any number of threads may call this.
  ///
  /// A step whose node fails is run again, whole, on the next replica. If the run fails or the
  /// reader is destroyed early, remote work is cancelled and temporary tables are dropped. Throws
  /// Error.
  std::unique_ptr<RowReader> run(const ExecPlan& plan, const Cancellation& cancellation,
                                 Report& report);

  /// For PlanOptions: it runs the planner's row counts in parallel. The arguments must outlive it.
  Prober prober(const Cancellation& cancellation, Report& report);

 private:
  Federation federation_;
  ExecutorOptions options_;
  FilePool files_;
  ConnectionPool connections_;
};

/// How many nodes one step talks to at a time.
constexpr std::size_t most_parallel_nodes = 8;

}  // namespace adql
