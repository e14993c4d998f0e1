#pragma once

#include <memory>
#include <string>

#include "runtime/engines/database.h"

namespace adql {

/// The URL is libpq's, so its environment variables and password file apply.
std::unique_ptr<Engine> connect_postgres(const std::string& url);

// These hold however the server is reached.

Catalog read_postgres_catalog(Database& database);
/// The statements that make a session's answers independent of the server's settings.
std::vector<std::string> postgres_session();
std::string postgres_column_type(Type type);

}  // namespace adql
