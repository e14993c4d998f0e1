#pragma once

#include <string>
#include <string_view>

#include "adql/compiler/syntax/parse.h"
#include "schema/xml/xml.h"

// ADQL/x, the XML form of ADQL 0.7.4 and 1.0. Everything here throws Error.

namespace adql::documents {

constexpr std::string_view adqlx_1_0 = "http://www.ivoa.net/xml/ADQL/v1.0";
constexpr std::string_view adqlx_0_7_4 = "http://www.ivoa.net/xml/ADQL/v0.7.4";
constexpr std::string_view stc_region = "http://www.ivoa.net/xml/STC/STCregion/v1.10";
constexpr std::string_view schema_instance = "http://www.w3.org/2001/XMLSchema-instance";

Node read_adqlx(const XmlElement& root);

/// A <Region> of either version as STC-S, which is in degrees.
std::string read_region(const XmlElement& region);

/// The <Region> of a call of REGION.
XmlElement write_region(const Node& call);

/// The element's xsi:type without its prefix, or `declared` if it has none.
std::string xsi_type(const XmlElement& element, std::string_view declared = {});

/// The only child of this name.
const XmlElement& required_child(const XmlElement& parent, std::string_view name);

/// The document is not ADQL/x.
Error malformed(const XmlElement& element, std::string_view problem);

/// The document is ADQL/x, but says something that a query cannot.
Error unreadable(const XmlElement& element, std::string_view what);

/// The query says something that ADQL/x cannot.
Error unwritable(const Node& node, std::string_view what);

}  // namespace adql::documents
