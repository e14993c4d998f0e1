#include "adql/compiler/compile.h"
#include "cli/commands/commands.h"
#include "cli/inputs.h"
#include "cli/json/batch.h"
#include "cli/output.h"

namespace adql::cli {
namespace {

ExitStatus run_check(const Arguments& arguments) {
  const CompileOptions options = read_compile_options(arguments, read_catalog(arguments));
  if (arguments.has("batch")) {
    const auto answer = [](const auto& query, const auto& options, Reply& reply) {
      reply.diagnostics = check(query, options);
    };
    return run_batch(arguments, options, answer, Threads::Several);
  }
  const QueryText query = read_query(arguments);
  return show(check(query.text, options), query);
}

}  // namespace

Command check_command() {
  return {
      .name = "check",
      .summary = "Say what is wrong with a query.",
      .description = "With no schema, any table and column name is accepted.",
      .operands = {"QUERY"},
      .options = query_options() + mode_options() + source_options() + federation_options() +
                 batch_options(),
      .examples = {"adqlc check --strict 'SELECT TOP 10 ra, dec FROM stars'",
                   "adqlc check --schema examples/tables.xml -f query.adql"},
      .run = run_check,
  };
}

}  // namespace adql::cli
