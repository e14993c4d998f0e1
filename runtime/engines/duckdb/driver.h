#pragma once

#include <functional>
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

/// Gives a query's statements with that way of finding positions. Auto is the query's own.
using Compile = std::function<Statements(Spatial)>;

/// As run_statements(). The sky kernels keep a table in memory; if it does not fit, this runs the
/// portable SQL, which can spill to disk.
std::unique_ptr<RowReader> run_compiled(Engine& engine, const Compile& compile,
                                        const std::vector<Column>& columns,
                                        const Cancellation& cancellation);

Catalog read_duckdb_catalog(duck::Connection& connection);

}  // namespace adql
