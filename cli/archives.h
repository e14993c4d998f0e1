#pragma once

#include <optional>
#include <string>

#include "adql/runtime/run.h"
#include "cli/command.h"
#include "cli/inputs.h"

// The options that give data to run queries on: files, a database and archives.

namespace adql::cli {

/// Whether any option gives rows, rather than only metadata.
bool has_data(const Arguments& arguments);
/// The archives, with --db, -t and --schema as the one that has no name. It contacts nothing.
Federation read_federation(const Arguments& arguments);

/// --strategy, --order, --allow-partial, --log, --destination
Options planning_options();
/// --threads and --memory.
Options resource_options();
Resources read_resources(const Arguments& arguments);
ExecutorOptions read_executor_options(const Arguments& arguments);
std::int64_t read_max_fetch(const Arguments& arguments);
/// The archives that may supply a saved plan's passwords and logins. They do so by URL, so a plan
/// that gives a well-known name to another address gets nothing.
Federation federation_for(const ExecPlan& plan, const Arguments& arguments);
/// --plan FILE
ExecPlan read_saved_plan(const Arguments& arguments);

/// The federation that the options give, with its tables described and ready to plan over.
class Archives {
 public:
  /// Whether plans may take their pairs from the join indexes in --store.
  enum class JoinIndexes { Use, Ignore };

  struct Need {
    Session::Purpose purpose = Session::Purpose::OneQuery;
    std::string query;           ///< As in Sources.
    bool is_for_others = false;  ///< The opposite of Sources::is_personal.
  };

  /// `arguments` must outlive it.
  Archives(const Arguments& arguments, const Need& need, JoinIndexes indexes = JoinIndexes::Use,
           std::optional<ExecutorOptions> executor_options = {});

  const Session& session() const { return session_; }
  Executor& executor() { return session_.executor(); }
  CompileOptions compile_options() const { return options_.compile; }

  void prepare(const std::string& query, const Cancellation& cancellation) {
    session_.prepare(query, cancellation);
  }
  /// Throws EngineError if planning fails and an archive did not answer, the likely cause.
  Planning plan(const std::string& query, const CompileOptions& compile, bool probe,
                const Cancellation& cancellation, Report& report);
  /// The same with Ctrl-C seen to. It shows the diagnostics and, for --explain, the steps.
  Planning plan_and_show(const QueryText& query, bool probe, Report& report);

  void require_all_answered() const { session_.require_all_answered(); }

 private:
  const Arguments& arguments_;
  std::string described_query_;
  PlanOptions options_;
  Session session_;
  std::optional<PlanCache> cache_;
};

}  // namespace adql::cli
