#pragma once

#include <functional>
#include <string>

#include "adql/compiler/syntax/parse.h"
#include "cli/command.h"

namespace adql::cli {

/// Gives the text to print for a tree and its source. It may throw Error.
using TreeTool = std::function<std::string(const Node& tree, const std::string& source)>;

/// Parses the query, or each one of a batch, and prints what the tool makes of it.
ExitStatus run_tree_tool(const Arguments& arguments, const TreeTool& tool);

}  // namespace adql::cli
