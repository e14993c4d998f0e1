// CLI11 is slow to compile, so it is used in this folder alone.

#include "cli/arguments/split.h"

#include <CLI/CLI.hpp>
#include <algorithm>

namespace adql::cli {
namespace {

CLI::Option* declare(CLI::App& app, const Option& option) {
  std::string names = "--" + option.name;
  if (option.letter != 0) names += std::string(",-") + option.letter;
  if (option.value.empty()) return app.add_flag(names)->disable_flag_override();
  return app.add_option(names)->expected(1)->allow_extra_args(false)->take_all();
}

}  // namespace

Arguments split_arguments(const Command& command, std::vector<std::string> words,
                          std::vector<std::string>& unexpected) {
  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  std::map<std::string, const CLI::Option*> declared;
  for (const Option& option : command.options) declared[option.name] = declare(app, option);
  for (const std::string& operand : command.operands) declared[operand] = app.add_option(operand);

  std::ranges::reverse(words);
  try {
    app.parse(words);
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what(), "see adqlc " + command.name + " --help");
  }
  unexpected = app.remaining();
  std::erase(unexpected, "--");

  Arguments arguments;
  for (const auto& [name, option] : declared) {
    if (option->count() > 0) arguments.given[name] = option->results();
  }
  return arguments;
}

}  // namespace adql::cli
