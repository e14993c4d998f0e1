#pragma once

#include <string>
#include <string_view>

#include "adql/schema/metadata.h"
#include "schema/xml/xml.h"

// VOSI tablesets as XML elements, with the attributes of schema/xsd/tableset.xsd for what VOSI
// cannot say.

namespace adql {

Catalog tableset_from_xml(const XmlElement& root);
/// One `table` element of such a document, in the schema of this name. Throws Error.
std::shared_ptr<const Table> table_from_xml(const XmlElement& element, const std::string& schema);

XmlElement tableset_to_xml(const Catalog& catalog,
                           TablesetExtensions extensions = TablesetExtensions::Keep);

}  // namespace adql
