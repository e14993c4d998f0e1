#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace adql {

/// Reads `YYYY-MM-DD[(T| )hh:mm[:ss[.f...]]][Z]` and gives the one spelling that we use, in which
/// text order is time order: `YYYY-MM-DDThh:mm:ss`, then six decimals unless they are all zero.
std::optional<std::string> normalise_timestamp(std::string_view text);

/// Between that spelling and microseconds since 1970. The second throws Error for any other text.
std::string timestamp_text(std::int64_t microseconds);
std::int64_t timestamp_microseconds(std::string_view text);

}  // namespace adql
