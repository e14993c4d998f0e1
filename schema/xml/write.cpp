#include <libxml/chvalid.h>
#include <libxml/xmlstring.h>

#include <algorithm>

#include "schema/xml/xml.h"

namespace adql {
namespace {

enum class XmlPlace { Text, Attribute };

std::string_view reference_for(int character, XmlPlace place) {
  // A parser turns a tab or a line end in an attribute into a blank.
  const bool in_attribute = place == XmlPlace::Attribute;
  switch (character) {
    case '&': return "&amp;";
    case '<': return "&lt;";
    case '>': return "&gt;";
    case '\r': return "&#13;";
    case '"': return in_attribute ? "&quot;" : "";
    case '\n': return in_attribute ? "&#10;" : "";
    case '\t': return in_attribute ? "&#9;" : "";
    default: return xmlIsCharQ(character) ? "" : "\xef\xbf\xbd";
  }
}

void append_escaped(std::string& out, std::string_view text, XmlPlace place) {
  const auto is_plain = [](unsigned char c) {
    return c >= ' ' && c < 0x80 && c != '&' && c != '<' && c != '>' && c != '"';
  };
  while (true) {
    const std::string_view plain(text.begin(), std::ranges::find_if_not(text, is_plain));
    out += plain;
    text.remove_prefix(plain.size());
    if (text.empty()) return;
    int length = static_cast<int>(std::min<std::size_t>(text.size(), 4));
    const int character = xmlGetUTF8Char(reinterpret_cast<const xmlChar*>(text.data()), &length);
    const auto size = static_cast<std::size_t>(std::max(length, 1));
    const std::string_view reference = reference_for(character, place);
    out += reference.empty() ? text.substr(0, size) : reference;
    text.remove_prefix(size);
  }
}

void append_element(std::string& out, const XmlElement& element, std::size_t indent) {
  out.append(indent, ' ').append("<").append(element.name);
  for (const XmlAttribute& attribute : element.attributes) {
    out.append(" ").append(attribute.name).append("=\"");
    append_escaped(out, attribute.value, XmlPlace::Attribute);
    out += '"';
  }
  if (element.text.empty() && element.children.empty()) {
    out += "/>\n";
    return;
  }
  out += '>';
  append_escaped(out, element.text, XmlPlace::Text);
  if (!element.children.empty()) {
    out += '\n';
    // Past 120 columns, the text of a deep tree would grow with the square of its depth.
    const std::size_t inner = indent < 120 ? indent + 2 : indent;
    for (const XmlElement& child : element.children) append_element(out, child, inner);
    out.append(indent, ' ');
  }
  out.append("</").append(element.name).append(">\n");
}

}  // namespace

std::string write_xml(const XmlElement& root) {
  std::string out = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";
  append_element(out, root, 0);
  return out;
}

std::string escape_xml(std::string_view text) {
  std::string out;
  append_escaped(out, text, XmlPlace::Attribute);
  return out;
}

}  // namespace adql
