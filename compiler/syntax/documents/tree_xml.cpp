#include <fmt/core.h>

#include <algorithm>

#include "adql/compiler/syntax/documents.h"
#include "base/stack.h"
#include "base/text.h"
#include "compiler/syntax/documents/vocabulary.h"
#include "compiler/syntax/limits.h"

namespace adql {
namespace documents {
namespace {

/// The attribute that holds a node's text. A leaf has none: its text is the element's content.
std::string_view text_attribute(Kind kind) {
  switch (kind) {
    case Kind::Function: return "name";
    case Kind::Sample: return "percent";
    case Kind::Join:
    case Kind::Cast: return "type";
    case Kind::SetOperation:
    case Kind::Unary:
    case Kind::Binary:
    case Kind::Comparison:
    case Kind::Like: return "op";
    default: return {};
  }
}

XmlElement element_tree(const Node& node) {
  require_xml_text(node);
  XmlElement element = bare_element(node);
  element.children.reserve(node.children.size());
  for (const Node& child : node.children) element.children.push_back(element_tree(child));
  return element;
}

Node bare_node(const XmlElement& element) {
  const std::optional<Kind> kind = kind_named(element.name);
  if (!kind)
    throw element.error("bad-tree"_code, fmt::format("a tree has no <{}> node", element.name));
  Node node{*kind};
  const bool leaf = element.children.empty() && text_attribute(*kind).empty();
  if (leaf && (*kind == Kind::String || element.get("quoted") == "true")) {
    node.text = element.text;
  } else {
    node.text = trim(element.text);
  }
  for (const auto& [name, value, uri] : element.attributes) {
    if (name == text_attribute(*kind)) {
      node.text += value;
    } else if (const std::optional<Flag> flag = flag_named(name)) {
      if (element.boolean(name).value_or(false)) node.set(*flag);
    } else if (name != "line" && name != "column" && name != "version") {
      throw element.error("bad-tree"_code,
                          fmt::format("<{}> has no attribute {}", element.name, name));
    }
  }
  return node;
}

Node node_tree(const XmlElement& element, std::size_t depth) {
  if (depth > limits::tree_depth) {
    throw element.error("query-too-deep"_code,
                        fmt::format("the tree is more than {} levels deep", limits::tree_depth));
  }
  Node node = bare_node(element);
  for (const XmlElement& child : element.children)
    node.children.push_back(node_tree(child, depth + 1));
  return node;
}

}  // namespace

XmlElement bare_element(const Node& node) {
  XmlElement element{std::string(to_string(node.kind))};
  if (node.kind == Kind::Script) element.set("version", std::to_string(tree_version));
  if (const std::string_view attribute = text_attribute(node.kind); attribute.empty()) {
    element.text = node.text;
  } else {
    element.set(std::string(attribute), node.text);
  }
  for (const auto& [flag, name] : flag_names) {
    if (node.has(flag)) element.set(std::string(name), "true");
  }
  if (node.range.line > 0) {
    element.set("line", std::to_string(node.range.line));
    element.set("column", std::to_string(node.range.column));
  }
  return element;
}

void require_xml_text(const Node& node) {
  const auto is_control = [](unsigned char c) {
    return c < ' ' && c != '\t' && c != '\n' && c != '\r';
  };
  const auto holds = [&](std::string_view bytes) {
    return node.text.find(bytes) != std::string::npos;
  };
  if (std::any_of(node.text.begin(), node.text.end(), is_control) || holds("\xef\xbf\xbe") ||
      holds("\xef\xbf\xbf")) {
    throw Error("not-in-xml"_code, node.range,
                "this text has a control character, which XML cannot hold", "use JSON");
  }
}

Node read_xml_tree(const XmlElement& root) {
  if (root.integer("version").value_or(tree_version) != tree_version) {
    throw root.error("bad-tree"_code,
                     fmt::format("only version {} of the tree can be read", tree_version));
  }
  return node_tree(root, 1);
}

}  // namespace documents

std::string to_xml(const Node& tree) {
  if (stack_is_short()) return on_large_stack([&] { return to_xml(tree); });
  return write_xml(documents::element_tree(tree));
}

}  // namespace adql
