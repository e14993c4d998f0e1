#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace adql {

/// An XML Schema document.
struct Xsd {
  std::string file;
  std::string text;
};

/// One of the schemas in schema/xsd, which are built into the program, such as "plan.xsd".
Xsd built_in_xsd(std::string_view name);

/// Reads a schema and those that it imports or includes by a relative path (or, with no path, that
/// lie beside it), in the order that validate_xml() wants.
std::vector<Xsd> read_xsd_files(const std::string& path);

/// Checks a document with Xerces-C, and throws Error at the first fault. A schema comes after
/// those that it imports. Nothing else is loaded, whatever the document or the schemas name.
void validate_xml(std::string_view text, const std::string& file, const std::vector<Xsd>& schemas);

}  // namespace adql
