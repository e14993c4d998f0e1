#pragma once

#include <string>
#include <vector>

#include "base/diagnostic.h"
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

  void explain(const std::string& rule, const std::string& detail) {
    explanation.push_back(rule + ": " + detail);
  }
};

}  // namespace adql
