#include <algorithm>

#include "adql/plan/exec_plan.h"
#include "cli/archives.h"
#include "cli/commands/commands.h"
#include "cli/json/batch.h"
#include "cli/output.h"

namespace adql::cli {
namespace {

std::string plan_text(const Arguments& arguments, const ExecPlan& plan) {
  const std::string path = arguments.value("output");
  const std::string extension = path.substr(path.rfind('.') + 1);
  const bool names_format = std::ranges::count(plan_format_names(), extension) > 0;
  return write_plan(plan, arguments.value("format", names_format ? extension : "xml"));
}

ExitStatus print_plan(const Arguments& arguments, const ExecPlan& plan) {
  write_output(arguments, plan_text(arguments, plan));
  return Done;
}

Session::Purpose purpose_of(const Arguments& arguments) {
  return arguments.has("probe") ? Session::Purpose::OneQuery : Session::Purpose::Plan;
}

ExitStatus plan_many_queries(const Arguments& arguments) {
  Archives archives(arguments, {purpose_of(arguments)});
  const auto answer = [&](const std::string& query, const CompileOptions& options, Reply& reply) {
    Report report;
    Planning planning =
        archives.plan(query, options, arguments.has("probe"), Cancellation(), report);
    reply = {planning.diagnostics, {}, planning.plan.columns, {}, planning.explanation};
    if (planning.ok()) reply.text = plan_text(arguments, planning.plan);
  };
  return run_batch(arguments, archives.compile_options(), answer);
}

ExitStatus run_plan(const Arguments& arguments) {
  if (arguments.has("plan")) return print_plan(arguments, read_saved_plan(arguments));
  if (arguments.has("batch")) return plan_many_queries(arguments);
  const QueryText query = read_query(arguments);
  const bool probe = arguments.has("probe");
  Archives archives(arguments, {purpose_of(arguments), query.text});
  Report report;
  const Planning planning = archives.plan_and_show(query, probe, report);
  return planning.ok() ? print_plan(arguments, planning.plan) : BadInput;
}

}  // namespace

Command plan_command() {
  const Options own{
      {"format", 0, "FORMAT", "XML can be run later; the others are to read.", false,
       plan_format_names()},
      {"probe", 0, "", "Ask the archives for counts, as `run` does."},
      {"plan", 0, "FILE", "Print this saved plan, in any format."},
  };
  return {
      .name = "plan",
      .summary = "Print how a query would run across archives.",
      .description = "An archive that has a tableset is not contacted.",
      .operands = {"QUERY"},
      .options = query_options() + output_options() + own + federation_options() +
                 planning_options() + source_options() + compile_options() + batch_options(),
      .examples = {"adqlc plan --format text --federation sky.xml -f match.adql",
                   "adqlc plan --archive A=sqlite:a.db -t mine=targets.csv -o plan.xml \\\n"
                   "    'SELECT * FROM mine m, A:stars s WHERE XMATCH(m, s) < 3.5'"},
      .run = run_plan,
  };
}

}  // namespace adql::cli
