#pragma once

#include <memory>
#include <string>

#include "runtime/engines/database.h"

namespace adql {

/// The URL is libpq's, so its environment variables and password file apply.
std::unique_ptr<Engine> connect_postgres(const std::string& url);

Catalog read_postgres_catalog(Database& database);

}  // namespace adql
