#pragma once

#include <vector>

#include "adql/schema/catalog.h"

namespace adql {

/// A database keeps only the names and types of columns. This throws Error if a later query would
/// misread a position or a proper motion for lack of the rest.
void check_storable(const std::vector<Column>& columns);

}  // namespace adql
