#include "compiler/syntax/documents/adqlx.h"

#include <fmt/core.h>

namespace adql::documents {

std::string xsi_type(const XmlElement& element, std::string_view declared) {
  const std::string* type = element.attribute("type", schema_instance);
  return type == nullptr ? std::string(declared) : type->substr(type->find(':') + 1);
}

const XmlElement& required_child(const XmlElement& parent, std::string_view name) {
  const std::vector<const XmlElement*> found = parent.all(name);
  if (found.size() != 1) throw malformed(parent, fmt::format("needs one <{}>", name));
  return *found[0];
}

Error malformed(const XmlElement& element, std::string_view problem) {
  return element.error("bad-adqlx"_code, fmt::format("<{}> {}", element.name, problem));
}

Error unreadable(const XmlElement& element, std::string_view what) {
  return element.error("unsupported-adqlx"_code,
                       fmt::format("{} cannot be read from ADQL/x", what));
}

Error unwritable(const Node& node, std::string_view what) {
  return {"not-in-adqlx"_code, node.range, fmt::format("ADQL/x 1.0 cannot hold {}", what)};
}

}  // namespace adql::documents
