#pragma once

#include "adql/base/diagnostic.h"
#include "adql/schema/catalog.h"

namespace adql {

/// The tables of a database, described as a tableset publishes them. Spellings, keys and indexes
/// are the database's; types, units, UCDs and match metadata are the tableset's, and a column that
/// is stored as another type `needs_conversion`. What only the database has is kept. What only the
/// tableset has is dropped, with a warning for a column. Archives' names are not compared.
Catalog merge_catalogs(const Catalog& published, const Catalog& stored, Diagnostics& diagnostics);

/// Adds all that `more` holds to `catalog`, as for a second tableset.
void append_catalog(Catalog& catalog, const Catalog& more);

/// True for a default Catalog, with which every name is taken on trust.
bool says_nothing(const Catalog& catalog);

}  // namespace adql
