#pragma once

#include <string>
#include <string_view>

namespace adql {

/// The URL with no password, whether that follows the user's name or is a parameter. Whatever
/// might be part of one is left out too, so the result is always fit for a plan or a message.
std::string without_password(std::string_view url);

}  // namespace adql
