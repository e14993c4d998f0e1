#pragma once

#include <memory>
#include <string>

#include "runtime/engines/database.h"

struct sqlite3;

namespace adql {

/// Opens a file to read, or for the empty path a new private database.
std::unique_ptr<Engine> open_sqlite(const std::string& path);

Catalog read_sqlite_catalog(Database& database, sqlite3* connection);

/// Replaces lower() and upper(), which know only ASCII.
void add_sqlite_functions(sqlite3* connection);

}  // namespace adql
