#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "adql/compiler/syntax/parse.h"

// Reading a syntax tree. Results are in the order of the source, and point into the tree.

namespace adql {

/// Visits a node and then its children.
void walk(const Node& root, const std::function<void(const Node&)>& visit);

/// Visits a node after its children, so that `change` may alter or replace it and never meets what
/// it has added.
void rewrite(Node& root, const std::function<void(Node&)>& change);

std::vector<const Node*> find_all(const Node& root, Kind kind);

/// The calls of a function, in any letter case.
std::vector<const Node*> find_calls(const Node& root, std::string_view function);

/// The value of a number, which may have a sign.
std::optional<double> number_value(const Node& node);

/// The names of a column or a table, joined by dots and without quotes: "survey.stars".
std::string dotted_name(const Node& node);

/// The parts of CIRCLE([frame,] lon, lat, radius [, unit]) or CIRCLE([frame,] point, radius).
struct CircleParts {
  std::string frame;
  const Node* lon =
      nullptr;  ///< These two are null if the centre is a point other than POINT(...).
  const Node* lat = nullptr;
  const Node* radius = nullptr;
  std::string unit;  ///< If empty, arcminutes directly inside REGION and degrees elsewhere.
};
std::optional<CircleParts> circle_parts(const Node& call);

struct XpathHit {
  const Node* node = nullptr;        ///< Null if the expression gives a value, as count(...) does.
  std::optional<std::string> value;  ///< That value, or the attribute or text that was selected.
};

/// Evaluates XPath 1.0 over the elements of to_xml(root). Throws Error if it is not valid.
std::vector<XpathHit> find_xpath(const Node& root, const std::string& xpath);

}  // namespace adql
