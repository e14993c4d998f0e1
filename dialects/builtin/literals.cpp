#include "base/text.h"
#include "dialects/builtin/builtin.h"

namespace adql {

std::string Splicing::operator()(std::string_view text) const {
  std::vector<std::string> pieces;
  std::size_t start = 0;
  for (std::size_t i = 0; i <= text.size(); ++i) {
    if (i < text.size() && !is_unsafe(text.substr(i))) continue;
    if (i > start || text.empty()) {
      pieces.push_back(prefix + quoted_text(text.substr(start, i - start)));
    }
    if (i < text.size()) pieces.push_back(character + "(" + std::to_string(text[i]) + ")");
    start = i + 1;
  }
  // In groups, since engines limit how deep an expression may be.
  constexpr std::size_t group = 100;
  const std::string opening = text.size() > 4000 ? "(" + long_start : "(";
  while (pieces.size() > 1) {
    std::vector<std::string> groups;
    for (std::size_t i = 0; i < pieces.size(); ++i) {
      if (i % group == 0) groups.emplace_back();
      groups.back() += (i % group == 0 ? opening : joiner) + pieces[i];
    }
    for (std::string& text_of_group : groups) text_of_group += ")";
    pieces = std::move(groups);
  }
  return pieces.front();
}

// No backslashes, which engines read differently.
const char* const regex::number = "'^ *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)? *$'";
const char* const regex::integer = "'^ *[-+]?[0-9]+ *$'";
const char* const regex::timestamp =
    "'^ *([0-9]{4}-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|"
    "(0[13578]|1[02])-31)|([0-9]{2}(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00)"
    "-02-29)([T ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?)?Z? *$'";

}  // namespace adql
