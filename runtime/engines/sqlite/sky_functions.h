#pragma once

struct sqlite3;

namespace adql {

/// Adds a PointIndex to SQLite, for embedded_dialect(). An index lasts until the next statement
/// starts.
///
///   sky_index(row, lon, lat, reach)    an aggregate that builds one, and gives its number
///   sky_near(index, lon, lat, radius)  a table of the rows `found`
void add_sky_functions(sqlite3* connection);

}  // namespace adql
