#include "cli/archives.h"
#include "cli/commands/commands.h"
#include "cli/commands/deliver.h"
#include "cli/inputs.h"
#include "cli/interruption.h"
#include "cli/json/batch.h"
#include "cli/output.h"
#include "plan/services/user_settings.h"

namespace adql::cli {
namespace {

[[noreturn]] void refuse_without_data() {
  throw UsageError("there is no data to run the query on",
                   "give -t NAME=FILE, --db URL or --archive NAME=URL, or name one of the archives "
                   "that `adqlc archives` lists");
}

ExitStatus run_many_queries(const Arguments& arguments) {
  const Cancellation::Seconds timeout(arguments.number("timeout"));
  Archives archives(arguments, {Session::Purpose::ManyQueries});
  const auto answer = [&](const std::string& query, const CompileOptions& options, Reply& reply) {
    const Interruption interruption;
    const Cancellation cancellation(&interruption.cancellation(), timeout);
    Report report;
    const Planning planning =
        archives.plan(query, options, !arguments.has("no-probe"), cancellation, report);
    reply = {planning.diagnostics, {}, planning.plan.columns, {}, planning.explanation};
    if (!planning.ok()) return;
    const ExecPlan& plan = planning.plan;
    if (plan.children.empty()) reply.sql = script_text(plan.sql, dialect_of(plan.node));
    reply.rows = all_rows(*archives.executor().run(plan, cancellation, report));
    reply.diagnostics.add(report.warnings(reply.diagnostics));
  };
  return run_batch(arguments, archives.compile_options(), answer);
}

void deliver_plan(const Arguments& arguments, Executor& executor, const Planning& planning,
                  Report& report) {
  const ExecPlan& plan = planning.plan;
  if (plan.destination && arguments.has("output")) {
    throw UsageError("the plan sends its result to a destination, so -o has nothing to write");
  }
  const Table result = plan.destination ? Table() : result_of(plan, executor.federation());
  deliver(arguments, result, planning.diagnostics, report, [&](const Cancellation& cancellation) {
    return executor.run(plan, cancellation, report);
  });
}

ExitStatus run_one_query(const Arguments& arguments) {
  const QueryText query = read_query(arguments);
  // A query that cannot be parsed may yet name an archive, so its own error comes first.
  if (!has_data(arguments) && parse(query.text).tree && archives_named_in(query.text).empty())
    refuse_without_data();
  Archives archives(arguments, {.query = query.text});
  Report report;
  const Planning planning = archives.plan_and_show(query, !arguments.has("no-probe"), report);
  if (!planning.ok()) return BadInput;
  deliver_plan(arguments, archives.executor(), planning, report);
  return Done;
}

ExitStatus run_saved_plan(const Arguments& arguments) {
  const Planning saved{.plan = read_saved_plan(arguments)};
  Executor executor(federation_for(saved.plan, arguments), read_executor_options(arguments));
  Report report;
  deliver_plan(arguments, executor, saved, report);
  return Done;
}

ExitStatus run_run(const Arguments& arguments) {
  if (arguments.has("plan")) return run_saved_plan(arguments);
  return arguments.has("batch") ? run_many_queries(arguments) : run_one_query(arguments);
}

}  // namespace

Command run_command() {
  const Options own{
      {"plan", 0, "FILE", "Run this saved plan. Archives that are given supply its passwords."},
      {"no-probe", 0, "", "Plan from metadata alone, without asking the archives for counts."},
      {"node-timeout", 0, "SECONDS", "Give up on a node that takes longer, and try its replica."},
  };
  return {
      .name = "run",
      .summary = "Run a query over files, in a database or across archives.",
      .description =
          "Files alone are queried in an embedded DuckDB; with --db they become temporary tables "
          "there.",
      .operands = {"QUERY"},
      .options = query_options() + source_options() + delivery_options() + compile_options() +
                 federation_options() + planning_options() + resource_options() + own +
                 batch_options(),
      .examples =
          {"adqlc run -t examples/optical.csv 'SELECT TOP 5 * FROM optical ORDER BY mag'",
           "adqlc run -t o=examples/optical.csv -t x=examples/xray.csv -o pairs.fits \\\n"
           "    --sigma o=0.1 --sigma x=pos_err 'SELECT o.id, x.id FROM o, x WHERE XMATCH(o, x) < "
           "3.5'",
           "adqlc run --db postgresql://me@host/survey -t mine=targets.vot -f match.adql"},
      .run = run_run,
  };
}

}  // namespace adql::cli
