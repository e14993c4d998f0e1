#pragma once

#include <memory>
#include <string>

#include "adql/runtime/engines/engine.h"

namespace adql {

/// Connects through unixODBC to PostgreSQL, MySQL, MariaDB, SQL Server or Sybase ASE, whichever the
/// connection string leads to. `url` is for messages.
std::unique_ptr<Engine> connect_odbc(const std::string& connection_string, const std::string& url);

/// The connection strings for sqlserver://... and sybase://..., with the best driver that is
/// installed. They throw Error.
std::string sqlserver_connection_string(const std::string& url);
std::string sybase_connection_string(const std::string& url);

}  // namespace adql
