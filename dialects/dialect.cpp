#include "dialects/dialect.h"

namespace adql {

void Dialect::define(const Templates& changes) {
  for (const auto& [key, pattern] : changes) {
    if (pattern.empty()) {
      templates.erase(key);
    } else {
      templates[key] = pattern;
    }
  }
}

std::string Dialect::quote(std::string_view identifier) const {
  if (needs_no_quotes && needs_no_quotes(identifier)) return std::string(identifier);
  std::string quoted(1, open_quote);
  for (const char c : identifier) {
    quoted += c;
    if (c == close_quote) quoted += c;
  }
  return quoted + close_quote;
}

}  // namespace adql
