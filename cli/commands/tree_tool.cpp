#include "cli/commands/tree_tool.h"

#include "adql/compiler/syntax/documents.h"
#include "adql/compiler/syntax/parse.h"
#include "cli/inputs.h"
#include "cli/json/batch.h"
#include "cli/output.h"

namespace adql::cli {

ExitStatus run_tree_tool(const Arguments& arguments, const TreeTool& tool) {
  const auto answer = [&](const std::string& query, const CompileOptions&, Reply& reply) {
    const std::string source = is_document(query) ? document_to_adql(query) : query;
    const Parsed parsed = parse(source, read_mode(arguments));
    reply.diagnostics = parsed.diagnostics;
    if (parsed.tree) reply.text = tool(*parsed.tree, source);
  };
  if (arguments.has("batch")) {
    Arguments for_batch = arguments;
    for_batch.given.erase("format");  // Here it is the form of each answer, not of the output.
    return run_batch(for_batch, {}, answer);
  }
  const QueryText query = read_query(arguments);
  Reply reply;
  try {
    answer(query.text, {}, reply);
  } catch (const Error& error) {
    reply.diagnostics.add(error.diagnostic());
  }
  if (reply.text) write_output(arguments, *reply.text);
  return show(reply.diagnostics, query);
}

}  // namespace adql::cli
