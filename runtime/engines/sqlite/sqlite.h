#pragma once

#include <memory>
#include <string>

#include "runtime/engines/database.h"

struct sqlite3;

namespace adql {

/// Opens a file to read, or for the empty path a new private database.
std::unique_ptr<Engine> open_sqlite(const std::string& path);

Catalog read_sqlite_catalog(Database& database, sqlite3* connection);
/// A column with no declared type, such as one that a view computes, is numeric if its first values
/// are. Its blanks are then NULL, and do not sort above the numbers.
void infer_sqlite_types(Database& database, Table& table);

/// Replaces lower() and upper(), which know only ASCII.
void add_sqlite_functions(sqlite3* connection);

}  // namespace adql
