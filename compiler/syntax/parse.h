#pragma once

#include <optional>
#include <string_view>

#include "base/diagnostic.h"
#include "compiler/syntax/node.h"

namespace adql {

enum class Mode {
  Extended,  ///< ADQL 2.1, our extensions, and what people really type.
  Strict,    ///< ADQL 2.1 and nothing else.
};

struct Parsed {
  std::optional<Node> tree;  ///< Absent when there are errors.
  Diagnostics diagnostics;
};

/// Parses a query or a script into a Kind::Script. The text may also be a document (see
/// documents.h), whose nodes and diagnostics have no ranges.
Parsed parse(std::string_view text, Mode mode = Mode::Extended);

/// Parses one value or condition, such as a footprint's shape or a view's condition.
Parsed parse_expression(std::string_view text);

}  // namespace adql
