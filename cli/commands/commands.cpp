#include "cli/commands/commands.h"

namespace adql::cli {

const std::vector<Command>& commands() {
  static const std::vector<Command> all{
      match_command(),       //
      run_command(),         //
      check_command(),       //
      translate_command(),   //
      plan_command(),        //
      serve_command(),       //
      parse_command(),       //
      fmt_command(),         //
      find_command(),        //
      schema_command(),      //
      archives_command(),    //
      bnf_command(),         //
      crossmatch_command(),  //
      watch_command(),       //
      manual_command(),      //
  };
  return all;
}

}  // namespace adql::cli
