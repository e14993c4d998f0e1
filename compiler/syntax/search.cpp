#include "adql/compiler/syntax/search.h"

#include <charconv>
#include <span>

#include "base/text.h"

namespace adql {
namespace {

bool is_call_of(const Node& node, std::string_view function) {
  return node.kind == Kind::Function && equal_ignoring_case(node.text, function);
}

/// The arguments after the frame, if there is one.
std::span<const Node> take_frame(const Node& call, std::string& frame) {
  const std::span<const Node> arguments = call.children;
  if (arguments.empty()) return arguments;
  if (arguments[0].kind != Kind::String && arguments[0].kind != Kind::Null) return arguments;
  if (frame.empty()) frame = arguments[0].text;
  return arguments.subspan(1);
}

}  // namespace

void walk(const Node& root, const std::function<void(const Node&)>& visit) {
  visit(root);
  for (const Node& child : root.children) walk(child, visit);
}

void rewrite(Node& root, const std::function<void(Node&)>& change) {
  for (Node& child : root.children) rewrite(child, change);
  change(root);
}

std::vector<const Node*> find_all(const Node& root, Kind kind) {
  std::vector<const Node*> found;
  walk(root, [&](const Node& node) {
    if (node.kind == kind) found.push_back(&node);
  });
  return found;
}

std::vector<const Node*> find_calls(const Node& root, std::string_view function) {
  std::vector<const Node*> found = find_all(root, Kind::Function);
  std::erase_if(found, [&](const Node* call) { return !is_call_of(*call, function); });
  return found;
}

std::optional<double> number_value(const Node& node) {
  if (node.kind == Kind::Unary && node.text != "~") {
    const std::optional<double> value = number_value(node.children.at(0));
    return value && node.text == "-" ? -*value : value;
  }
  double value = 0;
  const char* end = node.text.data() + node.text.size();
  if (node.kind != Kind::Number ||
      std::from_chars(node.text.data(), end, value).ec != std::errc()) {
    return std::nullopt;
  }
  return value;
}

std::string dotted_name(const Node& node) {
  std::vector<std::string> names;
  for (const Node& child : node.children) {
    if (child.kind == Kind::Name) names.push_back(child.text);
  }
  return join(names, ".");
}

std::optional<CircleParts> circle_parts(const Node& call) {
  if (!is_call_of(call, "circle")) return std::nullopt;
  CircleParts circle;
  std::span<const Node> rest = take_frame(call, circle.frame);
  if (!rest.empty() && rest.back().kind == Kind::String) {
    circle.unit = rest.back().text;
    rest = rest.first(rest.size() - 1);
  }
  if (rest.size() != 2 && rest.size() != 3) return std::nullopt;
  circle.radius = &rest.back();
  std::span<const Node> centre = rest.first(rest.size() - 1);
  if (is_call_of(centre[0], "point")) centre = take_frame(centre[0], circle.frame);
  if (centre.size() == 2) {
    circle.lon = &centre[0];
    circle.lat = &centre[1];
  }
  return circle;
}

}  // namespace adql
