#include "plan/formats/vocabulary.h"

#include <fmt/core.h>

#include "plan/endpoint.h"
#include "schema/xml/validate.h"

namespace adql::planning {
namespace {

void append_outline(const XmlElement& element, std::string& out, std::size_t& line) {
  for (; line < element.line; ++line) out += '\n';
  out += fmt::format("<{} xmlns=\"{}\"", element.name, escape_xml(element.uri));
  if (element.name == "tableset") {
    out += "/>";
    return;
  }
  for (const XmlAttribute& attribute : element.attributes) {
    if (!attribute.uri.empty()) continue;
    out += fmt::format(" {}=\"{}\"", attribute.name, escape_xml(attribute.value));
  }
  out += ">" + escape_xml(element.text);
  for (const XmlElement& child : element.children) append_outline(child, out, line);
  out += "</" + element.name + ">";
}

/// The document, line for line, with its tablesets emptied. Their own reader checks them, and
/// Xerces would want VOSI's schemas for their xsi:type even under a wildcard that skips them.
std::string without_tablesets(const XmlElement& root) {
  std::string out;
  std::size_t line = 1;
  append_outline(root, out, line);
  return out;
}

}  // namespace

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
  validate_xml(without_tablesets(element), file,
               {built_in_xsd("node.xsd"), built_in_xsd(root + ".xsd")});
  return element;
}

void read_node(const XmlElement& element, PlanNode& node) {
  if (const std::string* dialect = element.attribute("dialect")) {
    at_element(element, [&] { find_dialect(*dialect); });
    // A node with no replica is the embedded engine, to which 0.2.0's files give this dialect.
    constexpr std::string_view former_embedded = "sqlite";
    if (element.child("replica") || *dialect != former_embedded) node.dialect = *dialect;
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
