#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "adql/schema/catalog.h"

// Making and recognising the indexes that speed up cones and positional joins.

namespace adql {

/// The statements that give `table` a zone index on two of its columns, each with no closing
/// semicolon. `dialect` is a name such as "postgres". Throws Error if it has no such index.
std::vector<std::string> zone_index_ddl(const Table& table, const std::string& lon,
                                        const std::string& lat, std::string_view dialect);

/// One key of an index, as the engine's catalogue shows it.
struct IndexKey {
  std::string column;      ///< Empty if the key is an expression.
  std::string expression;  ///< The key's SQL; for a generated column, the SQL that generates it.
};

/// The zone, Q3C or pgSphere index that has these keys, if there is one. Pass no partial index.
/// A zone column is not part of the user's table, so the caller should leave it out of the columns.
std::optional<SkyIndex> recognise_sky_index(const Table& table, const std::vector<IndexKey>& keys);

/// The same for a whole CREATE INDEX statement, as PostgreSQL and SQLite keep them.
std::optional<SkyIndex> recognise_sky_index(const Table& table, std::string_view create_index);

}  // namespace adql
