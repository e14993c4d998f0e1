#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace adql {

/// Reads `YYYY-MM-DD[(T| )hh:mm[:ss[.f...]]][Z]` and gives the one spelling that we use, in which
/// text order is time order: `YYYY-MM-DDThh:mm:ss`, then six decimals unless they are all zero.
std::optional<std::string> normalise_timestamp(std::string_view text);

}  // namespace adql
