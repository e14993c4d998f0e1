#pragma once

#include <string>

#include "adql/schema/catalog.h"

// ObsCore, the IVOA's table of observations, which clients look for as ivoa.obscore.

namespace adql::serve {

/// "1.1" or "1.0" if the catalog has that table with all the columns of that version; else empty.
std::string obscore_version(const Catalog& catalog);

/// Gives those columns the standard's units, UCDs and utypes, where they have none of their own.
void describe_obscore(Catalog& catalog);

}  // namespace adql::serve
