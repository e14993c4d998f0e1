#pragma once

#include <memory>
#include <string>

#include "runtime/engines/database.h"

namespace adql {

/// As --ssl-mode of MySQL's own client. Each asks for more than the one before.
enum class SslMode { Disabled, Preferred, Required, VerifyCa, VerifyIdentity };

/// The parts of mysql://user:password@host:port/database?socket=PATH&ssl-mode=MODE&ssl-ca=FILE.
struct MysqlAddress {
  std::string user, password, host, database, socket, ssl_ca, ssl_cert, ssl_key;
  unsigned port = 0;
  SslMode ssl_mode = SslMode::Preferred;
};

MysqlAddress parse_mysql_url(const std::string& url);

/// Connects to MySQL or MariaDB. With no password in the URL, MYSQL_PWD is used.
std::unique_ptr<Engine> connect_mysql(const std::string& url);

Catalog read_mysql_catalog(Database& database);

}  // namespace adql
