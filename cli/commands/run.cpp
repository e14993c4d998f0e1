#include "runtime/run.h"

#include "cli/commands/commands.h"
#include "cli/deliver.h"
#include "cli/inputs.h"
#include "cli/interruption.h"
#include "cli/json/batch.h"
#include "cli/output.h"

namespace adql::cli {
namespace {

ExitStatus run_many_queries(const Arguments& arguments) {
  const Cancellation::Seconds timeout(arguments.number("timeout"));
  Session session = open_session(arguments, Session::Purpose::ManyQueries);
  const auto answer = [&](const std::string& query, const CompileOptions& options, Reply& reply) {
    const Translation translation = translate(query, session.dialect(), options);
    reply = reply_for(translation);
    if (!translation.ok()) return;
    const Interruption interruption;
    const Cancellation cancellation(&interruption.cancellation(), timeout);
    Report report;
    reply.rows = all_rows(*session.run(translation, cancellation, report));
    reply.diagnostics.add(report.warnings());
  };
  return run_batch(arguments, read_compile_options(arguments, session.catalog()), answer);
}

ExitStatus run_one_query(const Arguments& arguments) {
  const QueryText query = read_query(arguments);
  Session session = open_session(arguments, Session::Purpose::OneQuery);
  const Translation translation =
      translate(query.text, session.dialect(), read_compile_options(arguments, session.catalog()));
  show_explanation(arguments, translation.explanation);
  if (show(translation.diagnostics, query) != Done) return BadInput;
  deliver(arguments, {.columns = translation.columns}, translation.diagnostics,
          [&](const Cancellation& cancellation, Report& report) {
            return session.run(translation, cancellation, report);
          });
  return Done;
}

ExitStatus run_run(const Arguments& arguments) {
  if (!arguments.has("db") && !arguments.has("table")) {
    throw UsageError("there is no data to run the query on", "give -t NAME=FILE or --db URL");
  }
  return arguments.has("batch") ? run_many_queries(arguments) : run_one_query(arguments);
}

}  // namespace

Command run_command() {
  return {
      .name = "run",
      .summary = "Run a query over files or in a database, and print CSV.",
      .description =
          "Files alone are queried in an embedded SQLite; with --db they become temporary tables "
          "there.",
      .operands = {"QUERY"},
      .options = query_options() + source_options() + delivery_options() + compile_options() +
                 batch_options(),
      .examples =
          {"adqlc run -t stars=examples/optical.csv 'SELECT TOP 5 * FROM stars ORDER BY mag'",
           "adqlc run -t o=examples/optical.csv -t x=examples/xray.csv -o pairs.fits \\\n"
           "    'SELECT o.id, x.id FROM o, x WHERE XMATCH(o, x) < 3.5'",
           "adqlc run --db postgresql://me@host/survey -t mine=targets.vot -f match.adql"},
      .run = run_run,
  };
}

}  // namespace adql::cli
