#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include "base/text.h"
#include "plan/passwords.h"
#include "runtime/engines/mysql/mysql.h"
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

[[noreturn]] void throw_bad_mysql_url(const std::string& url, std::string_view fault) {
  throw Error("bad-url"_code, fmt::format("'{}' has {}", without_password(url), fault),
              "write mysql://user@host:port/database, with the parameters socket, ssl-mode, "
              "ssl-ca, ssl-cert and ssl-key");
}

SslMode read_ssl_mode(const std::string& url, const std::string& text) {
  constexpr std::array names{"DISABLED", "PREFERRED", "REQUIRED", "VERIFY_CA", "VERIFY_IDENTITY"};
  const auto* const found = std::ranges::find(names, to_upper(text));
  if (found != names.end()) return static_cast<SslMode>(found - names.begin());
  throw Error("bad-url"_code, fmt::format("'{}' has an unknown ssl-mode", without_password(url)),
              "it is one of " + join({names.begin(), names.end()}, ", "));
}

}  // namespace

MysqlAddress parse_mysql_url(const std::string& url) {
  MysqlAddress address;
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
    throw_bad_mysql_url(url, "a bad port");
  }

  std::optional<SslMode> ssl_mode;
  while (!parameters.empty()) {
    std::string_view name = parameters;
    parameters = split_off(name, '&');
    const std::string value = percent_decode(split_off(name, '='));
    if (name == "socket") {
      address.socket = value;
    } else if (name == "ssl-ca") {
      address.ssl_ca = value;
    } else if (name == "ssl-cert") {
      address.ssl_cert = value;
    } else if (name == "ssl-key") {
      address.ssl_key = value;
    } else if (name == "ssl-mode") {
      ssl_mode = read_ssl_mode(url, value);
    } else if (name == "password") {
      address.password = value;
    } else {
      throw_bad_mysql_url(url, "an unknown parameter");
    }
  }
  address.ssl_mode =
      ssl_mode.value_or(address.ssl_ca.empty() ? SslMode::Preferred : SslMode::VerifyIdentity);
  if (address.ssl_mode >= SslMode::VerifyCa && address.ssl_ca.empty()) {
    throw_bad_mysql_url(url, "no ssl-ca to verify the server with");
  }
  return address;
}

}  // namespace adql
