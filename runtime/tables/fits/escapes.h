#pragma once

#include <string>
#include <string_view>

namespace adql::fits {

/// A header holds only printable ASCII, so each other byte of a unit or a description is written
/// as "\xNN".
std::string escape(std::string_view text);
std::string unescape(const std::string& text);

}  // namespace adql::fits
