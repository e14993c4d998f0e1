#include "adql/compiler/syntax/format.h"
#include "cli/commands/commands.h"
#include "cli/commands/tree_tool.h"
#include "cli/json/batch.h"
#include "cli/output.h"

namespace adql::cli {
namespace {

ExitStatus run_fmt(const Arguments& arguments) {
  return run_tree_tool(arguments, [](const Node& tree, const std::string& source) {
    return to_adql(tree, source) + "\n";
  });
}

}  // namespace

Command fmt_command() {
  return {
      .name = "fmt",
      .summary = "Print a query as tidy ADQL.",
      .description = "Comments and brackets are kept, and a second run changes nothing.",
      .operands = {"QUERY"},
      .options = query_options() + mode_options() + output_options() + batch_options(),
      .examples = {"adqlc fmt 'select ra,dec from stars where mag<6'",
                   "adqlc fmt -f query.adql -o query.adql"},
      .run = run_fmt,
  };
}

}  // namespace adql::cli
