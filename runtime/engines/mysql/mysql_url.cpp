#include <optional>

#include "runtime/engines/mysql/mysql.h"

namespace adql {

MysqlAddress parse_mysql_url(const std::string& url) {
  constexpr std::string_view form =
      "write mysql://user@host:port/database, with the parameters socket, ssl-mode, ssl-ca, "
      "ssl-cert and ssl-key";
  MysqlAddress address{parse_server_url(url, form)};
  std::optional<SslMode> ssl_mode;
  for (const auto& [name, value] : address.parameters) {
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
    } else {
      throw_bad_url(url, "an unknown parameter", form);
    }
  }
  address.ssl_mode =
      ssl_mode.value_or(address.ssl_ca.empty() ? SslMode::Preferred : SslMode::VerifyIdentity);
  if (address.ssl_mode >= SslMode::VerifyCa && address.ssl_ca.empty()) {
    throw_bad_url(url, "no ssl-ca to verify the server with", form);
  }
  return address;
}

}  // namespace adql
