#pragma once

#include <string>
#include <vector>

#include "cli/command.h"

namespace adql::cli {

/// Sorts the words after the command's name into its options and operands. Those that fit neither
/// are put in `unexpected`. Throws UsageError if an option lacks its value.
Arguments split_arguments(const Command& command, std::vector<std::string> words,
                          std::vector<std::string>& unexpected);

}  // namespace adql::cli
