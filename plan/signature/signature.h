#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "adql/plan/signature.h"
#include "compiler/bound/tree.h"

namespace adql {

/// Which constants are lifted. Those that size a positional join never are: its radius, or a
/// match's limit and errors.
struct Lifting {
  bool in_subqueries = true;  ///< Else only those of the outermost WHERE and select list.
  bool centres = true;        ///< Of cones and boxes.
  bool sizes = true;          ///< Theirs, and a fixed member of a match, from which a size follows.
  /// If given, a condition keeps its constants unless all its columns are stored ones that pass.
  std::function<bool(const std::string& column)> is_free_column;
};

/// Replaces the program's constants with Op::Parameter. The columns of all tables must be known.
/// Throws Error.
Signature lift_constants(bound::Program& program, const Lifting& lifting = {});

/// Parses and binds a query. Throws its first error.
bound::Program bind_or_throw(std::string_view query, const CompileOptions& options);

}  // namespace adql
