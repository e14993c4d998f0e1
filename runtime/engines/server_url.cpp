#include "runtime/engines/server_url.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "adql/base/diagnostic.h"
#include "base/text.h"
#include "plan/passwords.h"
#include "runtime/io/http/client.h"

namespace adql {
namespace {

/// Gives what follows the first `separator`, and leaves `text` with what precedes it.
std::string_view split_off(std::string_view& text, char separator) {
  const std::size_t at = std::min(text.find(separator), text.size());
  const std::string_view rest = text.substr(std::min(at + 1, text.size()));
  text = text.substr(0, at);
  return rest;
}

bool read_unsigned(std::string_view text, unsigned& number, int base) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  return error == std::errc{} && end == text.data() + text.size();
}

}  // namespace

void throw_bad_url(const std::string& url, std::string_view fault, std::string_view form) {
  throw Error("bad-url"_code, fmt::format("'{}' has {}", without_password(url), fault),
              std::string(form));
}

SslMode read_ssl_mode(const std::string& url, const std::string& text) {
  constexpr std::array names{"DISABLED", "PREFERRED", "REQUIRED", "VERIFY_CA", "VERIFY_IDENTITY"};
  const auto* const found = std::ranges::find(names, to_upper(text));
  if (found != names.end()) return static_cast<SslMode>(found - names.begin());
  throw Error("bad-url"_code, fmt::format("'{}' has an unknown ssl-mode", without_password(url)),
              "it is one of " + join({names.begin(), names.end()}, ", "));
}

ServerUrl parse_server_url(const std::string& url, std::string_view form) {
  ServerUrl address;
  std::string_view host = std::string_view(url).substr(url.find("://") + 3);
  std::string_view parameters = split_off(host, '?');
  address.database = percent_decode(split_off(host, '/'));
  if (host.find('@') != std::string_view::npos) {
    std::string_view user = host;
    host = split_off(user, '@');
    address.password = percent_decode(split_off(user, ':'));
    address.user = percent_decode(user);
  }

  std::string_view port;
  if (host.starts_with('[')) {  // An IPv6 address.
    host.remove_prefix(1);
    std::string_view rest = split_off(host, ']');
    port = split_off(rest, ':');
  } else {
    port = split_off(host, ':');
  }
  address.host = percent_decode(host);
  if (!port.empty() && (!read_unsigned(port, address.port, 10) || address.port > 65535)) {
    throw_bad_url(url, "a bad port", form);
  }

  while (!parameters.empty()) {
    std::string_view name = parameters;
    parameters = split_off(name, '&');
    const std::string value = percent_decode(split_off(name, '='));
    if (name == "password") {
      address.password = value;
    } else {
      address.parameters.emplace_back(name, value);
    }
  }
  return address;
}

}  // namespace adql
