#pragma once

#include <array>
#include <string_view>

#include "adql/plan/planner.h"

namespace adql {

/// A part of a Login: an attribute of a federation file's replica, and the end of a variable's
/// name.
struct LoginKey {
  std::string_view name;
  std::string Login::*value;

  /// Only these may stand in a federation file, which people share.
  bool is_path() const { return name.ends_with("_file"); }
};

constexpr auto login_keys = std::to_array<LoginKey>({
    {"token", &Login::token},
    {"token_file", &Login::token_file},
    {"cookie", &Login::cookie},
    {"cookie_file", &Login::cookie_file},
    {"certificate_file", &Login::certificate_file},
    {"key_file", &Login::key_file},
    {"ca_file", &Login::ca_file},
});

}  // namespace adql
