#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "adql/base/diagnostic.h"
#include "cli/command.h"
#include "cli/inputs.h"

namespace adql::cli {

/// -o FILE
Options output_options();

/// Turns signals such as SIGPIPE into write errors, so that we can clean up. Call it first.
void guard_output();

/// To standard output. Throws Error for a closed pipe or a full disk.
void print(std::string_view text);
/// To the file that -o names, whole or not at all; else to standard output.
void write_output(const Arguments& arguments, std::string_view text);

/// These write to standard error.
void print_to_terminal(std::string_view text);
/// Shows a line that the next call replaces, and that any other output removes first.
void show_status(std::string_view line);
void show(const Diagnostic& diagnostic, const QueryText& query = {});
/// Gives BadInput if any is an error.
ExitStatus show(const Diagnostics& diagnostics, const QueryText& query = {});
/// The rules that fired, if --explain asks for them.
void show_explanation(const Arguments& arguments, const std::vector<std::string>& explanation);

/// Standard error is a terminal that takes escape codes.
bool is_terminal();

}  // namespace adql::cli
