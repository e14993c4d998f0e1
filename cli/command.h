#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "adql/base/diagnostic.h"

// A command is data: the parser, --help, the man page and shell completion are all made from it.
// To add one, write a file in commands/ and list it in commands/commands.h and commands.cpp.

namespace adql::cli {

enum ExitStatus { Done = 0, BadInput = 1, BadUsage = 2, EngineFailed = 3 };

struct Option {
  std::string name;   ///< The long name, with no dashes. Arguments is keyed by it.
  char letter = 0;    ///< The short name, if any.
  std::string value;  ///< What help calls its value, such as "FILE". A flag has none.
  std::string help;
  bool repeats = false;
  std::vector<std::string> choices;  ///< If there are any, no other value is taken.
};
using Options = std::vector<Option>;

Options operator+(Options first, const Options& second);

class UsageError : public Error {
 public:
  explicit UsageError(std::string message, std::string hint = {});
};

/// What the user gave, by the name of the option or operand.
struct Arguments {
  std::map<std::string, std::vector<std::string>> given;

  bool has(const std::string& name) const { return given.contains(name); }
  std::string value(const std::string& name, const std::string& fallback = {}) const;
  std::vector<std::string> values(const std::string& name) const;
  /// Throws UsageError unless it is a finite number that is not negative.
  double number(const std::string& name, double fallback = 0) const;
  /// Throws UsageError unless it is a whole number from `least` to `most`.
  std::int64_t whole_number(const std::string& name, std::int64_t least, std::int64_t most,
                            std::int64_t fallback) const;
  /// The parts of A,B,...
  std::vector<std::string> list(const std::string& name) const;
};

struct Command {
  std::string name;
  std::string summary;      ///< A line for the list of commands.
  std::string description;  ///< A paragraph more, for its own help.
  /// Names in capitals, such as "QUERY". Each may be missing, which is for `run` to judge.
  std::vector<std::string> operands;
  Options options;
  std::vector<std::string> examples;
  /// It may throw Error, EngineError or UsageError, which main() shows and turns into a status.
  ExitStatus (*run)(const Arguments&) = nullptr;
};

/// This program's commands, in the order that --help shows.
const std::vector<Command>& commands();

}  // namespace adql::cli
