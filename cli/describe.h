#pragma once

#include <string>

#include "adql/schema/catalog.h"

namespace adql::cli {

/// Each table's columns, indexes and match metadata, then the functions, for people to read.
std::string describe(const Catalog& catalog);

}  // namespace adql::cli
