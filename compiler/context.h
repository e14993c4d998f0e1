#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.h"
#include "compiler/bound/program.h"
#include "compiler/syntax/parse.h"
#include "schema/catalog.h"

namespace adql {

/// How positional conditions find their candidates.
enum class Spatial { Auto, Portable, Q3c, PgSphere };

/// How the drop-outs of XMATCH are tested. Auto is the faster form on the engine.
enum class DropoutForm { Auto, NotExists, AntiJoin };

struct CompileOptions {
  Mode mode = Mode::Extended;
  Catalog catalog;
  Spatial spatial = Spatial::Auto;
  bool optimise = true;
  DropoutForm dropouts = DropoutForm::Auto;
};

/// What the stages of one compilation share.
struct Context {
  const CompileOptions& options;
  Diagnostics diagnostics;
  std::vector<std::string> explanation;  ///< A line for each rule that fired, for --explain.
  /// No SQL is wanted, so what only a schema could settle is a warning, not an error.
  bool only_checking = false;
  /// If given, it is shown the tree after each pass.
  std::function<void(std::string_view pass, const bound::Program&)> after_pass;

  void explain(std::string_view rule, std::string_view detail) {
    explanation.push_back(std::string(rule).append(": ").append(detail));
  }
};

}  // namespace adql
