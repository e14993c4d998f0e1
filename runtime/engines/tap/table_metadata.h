#pragma once

#include <string>

#include "runtime/engines/tap/service.h"

namespace adql::tap {

/// A service's tables, from /tables or else from TAP_SCHEMA, which `engine` is asked for. If it
/// lists only their names, columns are fetched for those that `query` mentions; with no query, for
/// all, if they are few. A table that is described wrongly has no columns, and hides no other.
Catalog read_tables(const Service& service, Engine& engine, const std::string& query,
                    const Cancellation& cancellation);

}  // namespace adql::tap
