#include "plan/passwords.h"

#include <algorithm>

#include "base/text.h"
#include "plan/endpoint.h"

namespace adql {
namespace {

/// Drops each `...password=VALUE`, as libpq's keyword form and a URL's parameters spell it.
std::string without_password_settings(std::string text) {
  const bool is_url = text.find("://") != std::string::npos;
  for (std::size_t at = 0; (at = to_lower(text).find("password=")) != std::string::npos;) {
    const std::size_t begin = text.find_last_of("?& ", at) + 1;
    const std::size_t end = is_url ? text.find('&', at) : std::string::npos;
    if (end == std::string::npos) return text.substr(0, std::max<std::size_t>(begin, 1) - 1);
    text.erase(begin, end + 1 - begin);
  }
  return text;
}

}  // namespace

std::string without_password(std::string_view url) {
  std::string text = without_password_settings(std::string(url));
  const std::size_t scheme_end = text.find("://");
  const std::size_t colon = text.find(':', scheme_end == std::string::npos ? 0 : scheme_end + 3);
  const std::size_t at = text.rfind('@');
  if (at != std::string::npos && colon < at &&
      Endpoint(text).kind != Endpoint::Kind::DatabaseFile) {
    text.erase(colon, at - colon);
  }
  return text;
}

}  // namespace adql
