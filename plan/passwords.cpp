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

/// ODBC's attributes end at semicolons. A value in braces may hold those, and doubles a closing
/// one.
std::string without_secret_attributes(std::string_view text) {
  std::string kept;
  while (!text.empty()) {
    const std::size_t equals = std::min(text.find('='), text.size());
    std::size_t end = std::min(text.find_first_not_of("= ", equals), text.size());
    for (bool in_braces = text.substr(end).starts_with('{'); in_braces;) {
      end = std::min(text.find('}', end), text.size() - 1) + 1;
      in_braces = text.substr(end).starts_with('}') && ++end < text.size();
    }
    end = std::min(text.find(';', end), text.size() - 1) + 1;
    const std::string name = to_lower(text.substr(0, equals));
    const auto has = [&](const char* word) { return name.find(word) != std::string::npos; };
    // What has no name may be the rest of a password that should have been in braces.
    const bool is_secret = has("pwd") || has("pass") || has("secret") || has("token") || has(";") ||
                           equals == text.size();
    if (!is_secret) kept += text.substr(0, end);
    text.remove_prefix(end);
  }
  return kept.substr(0, kept.find_last_not_of(';') + 1);
}

}  // namespace

std::string without_password(std::string_view url) {
  if (const Endpoint place{std::string(url)}; place.is_connection_string())
    return place.url_for(without_secret_attributes(place.address));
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
