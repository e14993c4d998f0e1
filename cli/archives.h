#pragma once

#include <optional>
#include <string>

#include "cli/command.h"
#include "cli/inputs.h"
#include "cli/session.h"
#include "plan/signature/plan_cache.h"
#include "runtime/executor/describe.h"
#include "runtime/executor/executor.h"

// The options for queries across archives.

namespace adql::cli {

bool is_federated(const Arguments& arguments);
/// The archives, with --db, -t and --schema as the one that has no name. It contacts nothing.
Federation read_federation(const Arguments& arguments);

/// --strategy, --order, --allow-partial, --log, --destination
Options planning_options();
ExecutorOptions read_executor_options(const Arguments& arguments);
/// --plan FILE
ExecPlan read_saved_plan(const Arguments& arguments);

/// The federation that the options give, with its tables described and ready to plan over.
class Archives {
 public:
  /// Whether plans may take their pairs from the join indexes in --store.
  enum class JoinIndexes { Use, Ignore };

  /// `arguments` must outlive it.
  Archives(const Arguments& arguments, const DescribeOptions& describe,
           JoinIndexes indexes = JoinIndexes::Use,
           std::optional<ExecutorOptions> executor_options = {});

  Executor& executor() { return executor_; }
  CompileOptions compile_options() const;

  /// Throws EngineError if planning fails and an archive did not answer, the likely cause.
  Planning plan(const std::string& query, const CompileOptions& compile, bool probe,
                const Cancellation& cancellation, Report& report);
  /// The same with Ctrl-C seen to. It shows the diagnostics and, for --explain, the steps.
  Planning plan_and_show(const QueryText& query, bool probe, Report& report);

  void require_all_answered() const;

 private:
  const Arguments& arguments_;
  PlanOptions options_;
  Executor executor_;
  std::vector<EngineError> failures_;
  std::optional<PlanCache> cache_;
};

}  // namespace adql::cli
