#pragma once

#include <memory>
#include <string>

#include "runtime/engines/database.h"

namespace adql {

/// The parts of mysql://user:password@host:port/database?socket=PATH&ssl-ca=FILE.
struct MysqlAddress {
  std::string user, password, host, database, socket, ssl_ca;
  unsigned port = 0;
};

MysqlAddress parse_mysql_url(const std::string& url);

/// Connects to MySQL or MariaDB. With no password in the URL, MYSQL_PWD is used.
std::unique_ptr<Engine> connect_mysql(const std::string& url);

Catalog read_mysql_catalog(Database& database);

}  // namespace adql
