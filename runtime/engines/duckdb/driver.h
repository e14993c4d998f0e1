#pragma once

#include <memory>
#include <string>
#include <vector>

#include "adql/runtime/engines/engine.h"

namespace adql {

namespace duck {
class Connection;
}

/// Opens a file to read, or for the empty path a new private database. Its SQL can reach no file
/// but those that it is given to scan before its first statement, and those in `readable`.
std::unique_ptr<Engine> open_duckdb(const std::string& path, const Resources& resources,
                                    std::vector<std::string> readable = {});

Catalog read_duckdb_catalog(duck::Connection& connection);

}  // namespace adql
