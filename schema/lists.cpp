#include "schema/lists.h"

#include <algorithm>
#include <cctype>

#include "base/text.h"

namespace adql {

std::vector<std::string> split_list(std::string_view text, char separator) {
  if (trim(text).empty()) return {};
  std::vector<std::string> parts;
  std::size_t start = 0;
  int depth = 0;
  char quote = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (quote != 0) {
      if (c == quote) quote = 0;
    } else if (c == '"' || c == '\'') {
      quote = c;
    } else if (c == '(' || c == ')') {
      depth += c == '(' ? 1 : -1;
    } else if (c == separator && depth == 0) {
      parts.emplace_back(trim(text.substr(start, at - start)));
      start = at + 1;
    }
  }
  parts.emplace_back(trim(text.substr(start)));
  return parts;
}

std::optional<NamedList> split_named_list(std::string_view text) {
  text = trim(text);
  const std::size_t open = text.find('(');
  if (open == std::string_view::npos || !text.ends_with(')')) return std::nullopt;
  return NamedList{std::string(trim(text.substr(0, open))),
                   split_list(text.substr(open + 1, text.size() - open - 2), ',')};
}

std::string in_double_quotes(std::string_view name) {
  return '"' + replace_all(name, "\"", "\"\"") + '"';
}

std::string quote_if_irregular(std::string_view name) {
  const bool regular =
      !name.empty() && std::isalpha(static_cast<unsigned char>(name[0])) &&
      std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) || c == '_'; });
  return regular ? std::string(name) : in_double_quotes(name);
}

std::string unquote_name(std::string_view name) {
  if (name.size() < 2 || !name.starts_with('"') || !name.ends_with('"')) return std::string(name);
  return replace_all(name.substr(1, name.size() - 2), "\"\"", "\"");
}

}  // namespace adql
