#include <fmt/core.h>

#include "adql/compiler/syntax/search.h"
#include "base/text.h"
#include "cli/commands/commands.h"
#include "cli/commands/tree_tool.h"
#include "cli/json/batch.h"
#include "cli/output.h"

namespace adql::cli {
namespace {

/// Its further lines are indented, so that each hit starts with its place.
std::string hit_line(const XpathHit& hit, std::string_view source) {
  if (hit.node == nullptr) return hit.value.value_or("") + "\n";
  const SourceRange& range = hit.node->range;
  const std::string text =
      hit.value.value_or(std::string(source.substr(range.begin, range.end - range.begin)));
  return fmt::format("{}:{}: {}\n", range.line, range.column,
                     replace_all(replace_all(text, "\r", ""), "\n", "\n  "));
}

ExitStatus run_find(const Arguments& arguments) {
  if (!arguments.has("XPATH"))
    throw UsageError("find needs an XPath", "for example: adqlc find //xmatch QUERY");
  return run_tree_tool(arguments, [&](const Node& tree, const std::string& source) {
    std::string lines;
    for (const XpathHit& hit : find_xpath(tree, arguments.value("XPATH")))
      lines += hit_line(hit, source);
    return lines;
  });
}

}  // namespace

Command find_command() {
  return {
      .name = "find",
      .summary = "Print the parts of a query that an XPath selects.",
      .description =
          "The XPath runs over the tree that parse prints. Each hit is shown as LINE:COLUMN: TEXT.",
      .operands = {"XPATH", "QUERY"},
      .options = query_options() + mode_options() + output_options() + batch_options(),
      .examples = {"adqlc find //xmatch -f query.adql",
                   "adqlc find \"//function[@name='circle']\" -f query.adql"},
      .run = run_find,
  };
}

}  // namespace adql::cli
