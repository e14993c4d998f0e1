#pragma once

#include "dialects/translate.h"

struct sqlite3;

namespace adql {

/// Adds a PointIndex to SQLite. An index lasts until the next statement starts.
///
///   sky_index(row, lon, lat, reach)    an aggregate that builds one, and gives its number
///   sky_near(index, lon, lat, radius)  a table of the rows `found`
void add_sky_functions(sqlite3* connection);

/// The `sqlite` dialect, with positional joins that use those functions.
const Dialect& embedded_dialect();

}  // namespace adql
