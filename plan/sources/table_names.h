#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "adql/plan/planner.h"
#include "adql/schema/catalog.h"

namespace adql::planning {

/// "schema.name", or the name alone.
std::string qualified_name(const Table& table);

/// The table that a federation file means by `name`, with its schema or without; or null.
std::shared_ptr<const Table> find_table(const Catalog& catalog, std::string_view archive,
                                        std::string_view name);
/// The same, but throws Error if the archive has no such table.
std::shared_ptr<const Table> required_table(const Catalog& catalog, const Archive& archive,
                                            const std::string& name);

}  // namespace adql::planning
