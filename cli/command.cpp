#include "cli/command.h"

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <utility>

namespace adql::cli {

Options operator+(Options first, const Options& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

UsageError::UsageError(std::string message, std::string hint)
    : Error("usage"_code, std::move(message), std::move(hint)) {}

std::string Arguments::value(const std::string& name, const std::string& fallback) const {
  return has(name) ? given.at(name).back() : fallback;
}

std::vector<std::string> Arguments::values(const std::string& name) const {
  return has(name) ? given.at(name) : std::vector<std::string>{};
}

double Arguments::number(const std::string& name, double fallback) const {
  if (!has(name)) return fallback;
  const std::string text = value(name);
  double number = -1;
  const char* const end = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
  if (end != text.data() + text.size() || !std::isfinite(number) || number < 0) {
    throw UsageError(fmt::format("--{} takes a number of 0 or more, not '{}'", name, text));
  }
  return number;
}

}  // namespace adql::cli
