#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace adql {

/// Case is folded for ASCII alone, as ADQL folds names.
std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);
bool equal_ignoring_case(std::string_view a, std::string_view b);

std::string_view trim(std::string_view text);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
/// As a literal of standard SQL or ADQL.
std::string quoted_text(std::string_view text);

inline bool is_continuation_byte(char c) {
  return (static_cast<unsigned char>(c) & 0xc0U) == 0x80U;
}
std::size_t count_characters(std::string_view utf8);

/// The candidate that `word` is most likely a misspelling of, if any is near enough.
std::optional<std::string> closest(std::string_view word,
                                   const std::vector<std::string>& candidates);
/// "did you mean X?", or nothing.
std::string did_you_mean(std::string_view word, const std::vector<std::string>& candidates);

/// "1 row", or "2 rows".
std::string count_of(std::integral auto count, std::string_view noun) {
  return std::to_string(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

/// Each line of the text becomes an SQL comment.
std::string as_comment(std::string_view text);

}  // namespace adql
