#pragma once

#include <memory>
#include <string>

#include "runtime/engines/database.h"
#include "runtime/engines/server_url.h"

namespace adql {

/// The parts of mysql://user:password@host:port/database?socket=PATH&ssl-mode=MODE&ssl-ca=FILE.
struct MysqlAddress : ServerUrl {
  std::string socket, ssl_ca, ssl_cert, ssl_key;
  SslMode ssl_mode = SslMode::Preferred;
};

MysqlAddress parse_mysql_url(const std::string& url);

/// Connects to MySQL or MariaDB. With no password in the URL, MYSQL_PWD is used.
std::unique_ptr<Engine> connect_mysql(const std::string& url);

// These hold however the server is reached.

Catalog read_mysql_catalog(Database& database);
/// The statements that make a session's answers independent of the server's settings.
std::vector<std::string> mysql_session(bool is_mariadb);
std::string mysql_column_type(Type type, bool is_mariadb);

}  // namespace adql
