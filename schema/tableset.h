#pragma once

#include <string>
#include <string_view>

#include "schema/catalog.h"
#include "schema/xml/xml.h"

// VOSI tablesets, with the attributes of schema/xsd/tableset.xsd for what VOSI cannot say.

namespace adql {

/// The catalog is `complete` unless the file says otherwise. A table's match metadata is what the
/// file states, and then what its UCDs show. These throw Error.
Catalog read_tableset_file(const std::string& path);
Catalog parse_tableset(std::string_view xml, const std::string& file);
Catalog tableset_from_xml(const XmlElement& root);

/// Without extensions the document is pure VOSI, and says only what VOSI can. `MatchAsFlags` keeps
/// the match metadata in a form that validators accept without our schema.
enum class TablesetExtensions { Keep, Omit, MatchAsFlags };

std::string write_tableset(const Catalog& catalog,
                           TablesetExtensions extensions = TablesetExtensions::Keep);
XmlElement tableset_to_xml(const Catalog& catalog,
                           TablesetExtensions extensions = TablesetExtensions::Keep);

}  // namespace adql
