#include "cli/program/program.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <vector>

#include "base/text.h"
#include "cli/arguments/split.h"
#include "cli/commands/commands.h"
#include "cli/help.h"
#include "cli/interruption.h"
#include "cli/output.h"
#include "plan/passwords.h"

namespace adql::cli {
namespace {

const Command& command_named(const std::string& name) {
  std::vector<std::string> names;
  for (const Command& command : commands()) {
    if (command.name == name) return command;
    names.push_back(command.name);
  }
  const std::string guess = did_you_mean(name, names);
  throw UsageError(fmt::format("'{:.40}' is not a command", without_password(name)),
                   guess.empty() ? "the commands are " + join(names, ", ") : guess);
}

void refuse_unexpected(const Command& command, const std::vector<std::string>& words) {
  if (words.empty()) return;
  if (!words.front().starts_with('-')) {
    throw UsageError(fmt::format("unexpected argument '{:.40}'", without_password(words.front())),
                     "a query is one argument, so put it in quotes");
  }
  const std::string name = words.front().substr(0, words.front().find_first_of("=:\n"));
  std::vector<std::string> names;
  names.reserve(command.options.size());
  for (const Option& option : command.options) names.push_back("--" + option.name);
  const std::string guess = did_you_mean(name, names);
  throw UsageError(fmt::format("{} has no option {}", command.name, name),
                   guess.empty() ? fmt::format("see adqlc {} --help", command.name) : guess);
}

void check_values(const Option& option, const std::vector<std::string>& values) {
  if (values.size() > 1 && !option.repeats && !option.value.empty()) {
    throw UsageError(fmt::format("--{} is given more than once", option.name));
  }
  for (const std::string& value : values) {
    if (option.choices.empty() || std::ranges::count(option.choices, value) > 0) continue;
    throw UsageError(fmt::format("--{} cannot be '{}'", option.name, without_password(value)),
                     "choose from " + join(option.choices, ", "));
  }
}

ExitStatus dispatch(const std::vector<std::string>& words) {
  const auto asks_for_help = [](const std::string& word) {
    return word == "-h" || word == "--help";
  };
  if (words.empty()) {
    print_to_terminal(program_help());
    return BadUsage;
  }
  if (words[0] == "--version") {
    print("adqlc " ADQL_VERSION "\n");
  } else if (words[0] == "help" || asks_for_help(words[0])) {
    print(words.size() > 1 ? command_help(command_named(words[1])) : program_help());
  } else if (const Command& command = command_named(words[0]);
             std::ranges::any_of(words, asks_for_help)) {
    print(command_help(command));
  } else {
    std::vector<std::string> unexpected;
    const Arguments arguments =
        split_arguments(command, {words.begin() + 1, words.end()}, unexpected);
    refuse_unexpected(command, unexpected);
    for (const Option& option : command.options)
      check_values(option, arguments.values(option.name));
    return command.run(arguments);
  }
  return Done;
}

ExitStatus fail(const Error& error, ExitStatus status) {
  show(error.diagnostic());
  return status;
}

ExitStatus run_or_fail(const std::vector<std::string>& words) {
  try {
    return dispatch(words);
  } catch (const UsageError& error) {
    return fail(error, BadUsage);
  } catch (const EngineError& error) {
    return fail(error, EngineFailed);
  } catch (const Error& error) {
    return fail(error, BadInput);
  } catch (const std::exception& error) {
    return fail(Error("internal-error"_code, error.what()), EngineFailed);
  }
}

}  // namespace

ExitStatus run_program(const std::vector<std::string>& words) {
  guard_output();
  const ExitStatus status = run_or_fail(words);
  exit_if_interrupted();
  return status;
}

}  // namespace adql::cli
