#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace adql {

/// As --ssl-mode of MySQL's own client. Each asks for more than the one before.
enum class SslMode { Disabled, Preferred, Required, VerifyCa, VerifyIdentity };

/// The parts of scheme://user:password@host:port/database?name=value&..., decoded.
struct ServerUrl {
  std::string user, password, host, database;
  unsigned port = 0;
  std::vector<std::pair<std::string, std::string>> parameters;  ///< All but `password`.
};

// These throw `bad-url`, with a message that has no password. `form` is a hint at the right one.

ServerUrl parse_server_url(const std::string& url, std::string_view form);
SslMode read_ssl_mode(const std::string& url, const std::string& text);
[[noreturn]] void throw_bad_url(const std::string& url, std::string_view fault,
                                std::string_view form);

}  // namespace adql
