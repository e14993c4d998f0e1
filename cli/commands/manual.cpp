#include "cli/commands/commands.h"
#include "cli/help.h"
#include "cli/output.h"
#include "compiler/functions/signatures.h"

namespace adql::cli {
namespace {

ExitStatus run_manual(const Arguments& arguments) {
  const std::string format = arguments.value("format");
  write_output(arguments, format == "bash"        ? bash_completion()
                          : format == "functions" ? function_table()
                                                  : man_page());
  return Done;
}

}  // namespace

Command manual_command() {
  const Options own{
      {"format", 0, "FORMAT", "Which to print.", false, {"man", "bash", "functions"}}};
  return {
      .name = "manual",
      .summary = "Print the man page, completion for bash, or the table of functions.",
      .options = own + output_options(),
      .examples = {"adqlc manual | man -l -", "source <(adqlc manual --format bash)"},
      .run = run_manual,
  };
}

}  // namespace adql::cli
