#pragma once

#include <string>
#include <vector>

#include "cli/command.h"

namespace adql::cli {

/// Runs the one of commands() that the first word names, and shows any failure.
ExitStatus run_program(const std::vector<std::string>& words);

}  // namespace adql::cli
