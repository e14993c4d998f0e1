#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The small lists and names that metadata writes inside one string.

namespace adql {

/// The trimmed parts between separators that are outside quotes and brackets. Blank text has none.
std::vector<std::string> split_list(std::string_view text, char separator);

struct NamedList {
  std::string name;
  std::vector<std::string> items;
};

/// Takes "name(item, item)" apart.
std::optional<NamedList> split_named_list(std::string_view text);

std::string in_double_quotes(std::string_view name);
/// In double quotes, unless it is a letter followed by letters, digits and underscores.
std::string quote_if_irregular(std::string_view name);
/// A name with its double quotes, if it has any, taken off.
std::string unquote_name(std::string_view name);

}  // namespace adql
