#include "cli/help.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace adql::cli {
namespace {

constexpr std::string_view purpose = "compile, plan and run ADQL queries and cross-matches";
constexpr std::string_view conventions =
    "A query is the last argument, -f FILE, or standard input. Results go to standard output; "
    "diagnostics and progress go to standard error. The exit status is 0 when done, 1 if the query "
    "or an input is wrong, 2 for wrong usage, and 3 if an engine or a node failed.";

/// Breaks text into lines, of which all but the first are indented.
std::string wrap(std::string_view text, std::size_t indent = 0) {
  const std::size_t room = 100 - indent;
  std::string lines;
  while (text.size() > room) {
    const std::size_t blank = std::min(text.rfind(' ', room), text.find(' ', room));
    if (blank == std::string_view::npos) break;
    lines += fmt::format("{}\n{:{}}", text.substr(0, blank), "", indent);
    text.remove_prefix(blank + 1);
  }
  return lines + std::string(text) + "\n";
}

std::string synopsis(const Command& command) {
  std::string text = "adqlc " + command.name + (command.options.empty() ? "" : " [OPTIONS]");
  for (const std::string& operand : command.operands) text += " [" + operand + "]";
  return text;
}

std::string spelling(const Option& option) {
  return (option.letter != 0 ? fmt::format("-{}, --", option.letter) : "--") + option.name +
         (option.value.empty() ? "" : " " + option.value);
}

std::string meaning(const Option& option) {
  return option.help +
         (option.choices.empty() ? "" : " One of: " + join(option.choices, ", ") + ".") +
         (option.repeats ? " Repeats." : "");
}

std::string roff(std::string_view text) {
  const std::string escaped = replace_all(replace_all(text, "\\", "\\e"), "-", "\\-");
  return "\\&" + replace_all(replace_all(escaped, "'", "\\(aq"), "\n", "\n\\&") + "\n";
}

std::string completion_case(const Command& command) {
  std::string text;
  std::string names = "--help";
  for (const Option& option : command.options) {
    names += " --" + option.name;
    if (option.choices.empty()) continue;
    const std::string short_form =
        option.letter != 0 ? fmt::format("|{},-{},*", command.name, option.letter) : "";
    text += fmt::format("    {},--{},*{}) words='{}' ;;\n", command.name, option.name, short_form,
                        join(option.choices, " "));
  }
  return text + fmt::format("    {},*,-*) words='{}' ;;\n", command.name, names);
}

}  // namespace

std::string program_help() {
  std::string text = fmt::format("adqlc: {}\n\nUsage: adqlc COMMAND [OPTIONS]\n\n", purpose);
  for (const Command& command : commands()) {
    text += fmt::format("  {:12}{}", command.name, wrap(command.summary, 14));
  }
  return text + "\n" + wrap(conventions) +
         "\n`adqlc COMMAND --help` gives a command's options and examples; --version the "
         "version.\n";
}

std::string command_help(const Command& command) {
  constexpr std::size_t indent = 30;
  std::string text = fmt::format("Usage: {}\n\n{}", synopsis(command),
                                 wrap(trim(command.summary + " " + command.description)));
  if (!command.options.empty()) text += "\nOptions:\n";
  for (const Option& option : command.options) {
    std::string label = "  " + spelling(option);
    label += label.size() + 2 > indent ? "\n" + std::string(indent, ' ') : "";
    text += fmt::format("{:{}}{}", label, indent, wrap(meaning(option), indent));
  }
  text += "\nExamples:\n";
  for (const std::string& example : command.examples) text += "  " + example + "\n";
  return text;
}

std::string man_page() {
  std::string text = fmt::format(".TH ADQLC 1 \"\" \"adqlc " ADQL_VERSION
                                 "\"\n.SH NAME\nadqlc \\- {}\n.SH SYNOPSIS\n"
                                 "adqlc COMMAND [OPTIONS]\n.SH DESCRIPTION\n{}.SH COMMANDS\n",
                                 purpose, roff(conventions));
  for (const Command& command : commands()) {
    text += ".SS " + roff(synopsis(command)) + roff(command.summary + " " + command.description);
    for (const Option& option : command.options) {
      text += ".TP\n.B " + roff(spelling(option)) + roff(meaning(option));
    }
    text += ".PP\n.EX\n" + roff(join(command.examples, "\n")) + ".EE\n";
  }
  return text;
}

std::string bash_completion() {
  std::string names;
  std::string cases;
  for (const Command& command : commands()) {
    names += command.name + " ";
    cases += completion_case(command);
  }
  return fmt::format(R"(_adqlc() {{
  local words=''
  ((COMP_CWORD == 1)) && words='{}--help --version'
  case "${{COMP_WORDS[1]}},$3,$2" in
{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _adqlc adqlc
)",
                     names, cases);
}

}  // namespace adql::cli
