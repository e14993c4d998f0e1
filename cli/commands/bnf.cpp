#include "grammar/bnf.h"

#include "cli/commands/commands.h"
#include "cli/output.h"

namespace adql::cli {
namespace {

ExitStatus run_bnf(const Arguments& arguments) {
  const Bnf& bnf = arguments.has("strict") ? standard_bnf : extended_bnf;
  write_output(arguments, arguments.value("format") == "html" ? bnf.html : bnf.text);
  return Done;
}

}  // namespace

Command bnf_command() {
  const Options own{{"strict", 0, "", "Leave out what ADQL 2.1 lacks."},
                    {"format",
                     0,
                     "FORMAT",
                     "text unless told; html has railroad diagrams.",
                     false,
                     {"text", "html"}}};
  return {
      .name = "bnf",
      .summary = "Print the grammar.",
      .description = "Each rule has a sentence and an example, and extensions are marked.",
      .options = own + output_options(),
      .examples = {"adqlc bnf --strict", "adqlc bnf --format html -o grammar.html"},
      .run = run_bnf,
  };
}

}  // namespace adql::cli
