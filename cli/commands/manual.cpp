#include "cli/commands/commands.h"
#include "cli/help.h"
#include "cli/output.h"

namespace adql::cli {
namespace {

ExitStatus run_manual(const Arguments& arguments) {
  write_output(arguments, arguments.value("format") == "bash" ? bash_completion() : man_page());
  return Done;
}

}  // namespace

Command manual_command() {
  const Options own{{"format", 0, "FORMAT", "Which to print.", false, {"man", "bash"}}};
  return {
      .name = "manual",
      .summary = "Print the man page, or completion for bash.",
      .options = own + output_options(),
      .examples = {"adqlc manual | man -l -", "source <(adqlc manual --format bash)"},
      .run = run_manual,
  };
}

}  // namespace adql::cli
