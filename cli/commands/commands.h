#pragma once

#include "cli/command.h"

namespace adql::cli {

Command check_command();
Command translate_command();
Command run_command();
Command match_command();
Command plan_command();
Command serve_command();
Command parse_command();
Command fmt_command();
Command find_command();
Command schema_command();
Command archives_command();
Command bnf_command();
Command crossmatch_command();
Command watch_command();
Command manual_command();

}  // namespace adql::cli
