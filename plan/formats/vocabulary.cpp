#include "plan/formats/vocabulary.h"

#include <fmt/core.h>

#include "schema/xml/validate.h"

namespace adql::planning {

XmlElement read_valid_xml(std::string_view xml, const std::string& file, const std::string& root) {
  XmlElement element = parse_xml(xml, file);
  if (element.name != root) {
    throw element.error("xml-invalid"_code,
                        fmt::format("expected <{}>, not <{}>", root, element.name));
  }
  if (const std::string* version = element.attribute("version"); version && *version != "1") {
    throw element.error(
        "xml-invalid"_code,
        fmt::format("this {} is of version {}, and this program reads version 1", root, *version));
  }
  validate_xml(xml, file, {built_in_xsd("node.xsd"), built_in_xsd(root + ".xsd")},
               "http://www.ivoa.net/xml/VOSITables/v1.0");
  return element;
}

void read_node(const XmlElement& element, PlanNode& node) {
  if (const std::string* dialect = element.attribute("dialect")) {
    try {
      find_dialect(*dialect);
    } catch (const Error& error) {
      const Diagnostic& fault = error.diagnostic();
      throw element.error({fault.code}, fault.message, fault.hint);
    }
    node.dialect = *dialect;
  }
  read_word(element, "spatial", node.spatial);
  node.upload_limit = element.integer("upload_limit");
  node.row_limit = element.integer("row_limit");
  for (const XmlElement* file : element.all("file")) {
    node.files.push_back({file->get("table"), file->get("location")});
  }
}

std::vector<LogDestination> read_logs(const XmlElement& parent) {
  std::vector<LogDestination> logs;
  for (const XmlElement* element : parent.all("log")) {
    read_word(*element, "level", logs.emplace_back(LogDestination{element->get("url")}).level);
  }
  return logs;
}

}  // namespace adql::planning
