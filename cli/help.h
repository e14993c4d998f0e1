#pragma once

#include <string>

#include "cli/command.h"

// The texts that are made from the list of commands.

namespace adql::cli {

std::string program_help();
std::string command_help(const Command& command);
std::string man_page();
std::string bash_completion();

}  // namespace adql::cli
