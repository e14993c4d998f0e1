#include "adql/compiler/syntax/parse.h"

#include "adql/compiler/syntax/documents.h"
#include "cli/commands/commands.h"
#include "cli/commands/tree_tool.h"
#include "cli/json/batch.h"
#include "cli/output.h"

namespace adql::cli {
namespace {

ExitStatus run_parse(const Arguments& arguments) {
  const std::string format = arguments.value("format", "xml");
  const auto write = format == "json" ? to_json : format == "adqlx" ? to_adqlx : to_xml;
  return run_tree_tool(arguments,
                       [&](const Node& tree, const std::string&) { return write(tree); });
}

}  // namespace

Command parse_command() {
  const Options format{{"format",
                        0,
                        "FORMAT",
                        "xml unless told; adqlx is ADQL/x 1.0.",
                        false,
                        {"xml", "json", "adqlx"}}};
  return {
      .name = "parse",
      .summary = "Print a query's syntax tree.",
      .description = "Every command that takes a query also takes what this one prints.",
      .operands = {"QUERY"},
      .options = query_options() + mode_options() + format + output_options() + batch_options(),
      .examples = {"adqlc parse --format json 'SELECT ra, dec FROM stars'"},
      .run = run_parse,
  };
}

}  // namespace adql::cli
