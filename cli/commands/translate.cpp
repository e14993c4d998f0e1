#include "adql/dialects/translate.h"

#include <algorithm>

#include "base/text.h"
#include "cli/commands/commands.h"
#include "cli/full.h"
#include "cli/inputs.h"
#include "cli/json/batch.h"
#include "cli/output.h"
#include "dialects/passes/passes.h"

namespace adql::cli {
namespace {

std::vector<std::string> passes_of(const Dialect& dialect) {
  const std::vector<std::string_view> names = pass_names(dialect);
  return {names.begin(), names.end()};
}

void require_pass(const std::string& pass, const Dialect& dialect) {
  const std::vector<std::string> names = passes_of(dialect);
  if (std::ranges::count(names, pass) > 0) return;
  const std::string hint = did_you_mean(pass, names);
  throw UsageError("the " + dialect.name + " dialect has no pass named " + pass,
                   hint.empty() ? "--dump-after list names them all" : hint);
}

ExitStatus run_translate(const Arguments& arguments) {
  Dialect dialect = find_dialect(read_dialect_name(arguments));
  if (arguments.has("rowcount")) {
    if (!dialect.sets_rowcount) throw UsageError("--rowcount is only for -d sybase");
    dialect.limits = Dialect::Limits::RowCount;
  }
  if (arguments.has("adql-2.0") && !dialect.speaks_adql)
    throw UsageError("--adql-2.0 is only for -d adql");
  CompileOptions options = read_compile_options(arguments, read_catalog(arguments));
  if (arguments.has("adql-2.0")) options.catalog.extensions = {"adql-2.0"};
  const std::string pass = arguments.value("dump-after");
  if (pass == "list") {
    write_output(arguments, join(passes_of(dialect), "\n") + "\n");
    return Done;
  }
  if (arguments.has("dump-after") && arguments.has("parameters"))
    throw UsageError("--dump-after cannot go with --parameters");
  if (arguments.has("dump-after")) require_pass(pass, dialect);
  const auto compile = [&](const std::string& query, const CompileOptions& given) {
    if (!pass.empty()) return dump_after(pass, query, dialect, given);
    return arguments.has("parameters") ? translate_with_parameters(query, dialect, given)
                                       : translate(query, dialect, given);
  };
  if (arguments.has("batch")) {
    const auto answer = [&](const auto& query, const auto& options, Reply& reply) {
      reply = reply_for(compile(query, options));
    };
    return run_batch(arguments, options, answer, Threads::Several);
  }

  const QueryText query = read_query(arguments);
  const Translation translation = compile(query.text, options);
  show_explanation(arguments, translation.explanation);
  if (show(translation.diagnostics, query) != Done) return BadInput;
  write_output(arguments, translation.sql + (translation.sql.ends_with('\n') ? "" : "\n"));
  return Done;
}

}  // namespace

Command translate_command() {
  return {
      .name = "translate",
      .summary = "Print a query as SQL that runs in an engine's own client.",
      .description = "No schema is needed, but one gives plainer and faster SQL.",
      .operands = {"QUERY"},
      .options =
          dialect_options() +
          Options{
              {"rowcount", 0, "", "For sybase, limit rows with SET ROWCOUNT in place of TOP."},
              {"parameters", 0, "", "Write constants as parameters, and list their values."},
              {"dump-after", 0, "PASS", "Print the bound tree after a pass. `list` names them."},
              {"adql-2.0", 0, "", "For adql, use nothing that ADQL 2.1 added."}} +
          query_options() + output_options() + source_options() + compile_options() +
          batch_options(),
      .examples = {"adqlc translate -d postgres 'SELECT TOP 5 * FROM stars ORDER BY mag'",
                   "adqlc translate -d sqlserver --schema examples/tables.xml -f match.adql"},
      .run = run_translate,
  };
}

}  // namespace adql::cli
