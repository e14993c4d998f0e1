#pragma once

#include <memory>

#include "adql/schema/catalog.h"
#include "runtime/io/disk_file.h"
#include "schema/xml/xml.h"

// TAP_SCHEMA is served as an archive of five files, made from /tables so that the two agree.

namespace adql::serve {

constexpr const char* tap_schema_name = "TAP_SCHEMA";

Catalog tap_schema_catalog();

/// A VOSI tableset in which each archive appears as a schema.
XmlElement portal_tableset(const Catalog& catalog);

/// The rows of one table of tap_schema_catalog().
std::shared_ptr<DiskFile> write_tap_schema_table(const Table& table, const XmlElement& tableset);

}  // namespace adql::serve
