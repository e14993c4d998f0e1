#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "plan/exec_plan.h"
#include "plan/federation.h"
#include "plan/join_index.h"

namespace adql {

/// Runs plans, best all at once, that have no children and give one row of one count. A probe that
/// fails or takes too long gives nothing, and metadata is used instead.
using Prober =
    std::function<std::vector<std::optional<std::int64_t>>(const std::vector<ExecPlan>&)>;

enum class Strategy {
  Auto,   ///< Whatever ships the fewest rows.
  Chain,  ///< Rows go from each archive to the next.
  Fan,    ///< The first table goes to all the other archives at once, and their answers meet here.
  Fetch,  ///< Each archive's filtered tables come here.
};

struct PlanOptions {
  /// Its catalog adds functions and footprints to the federation's. Its tables are not used.
  CompileOptions compile;
  Strategy strategy = Strategy::Auto;
  /// Archives to visit first, in this order, whatever their counts. "local" is the user's own.
  std::vector<std::string> order;
  bool allow_partial = false;
  Prober prober;  ///< With none, planning is offline.
  std::vector<LogDestination> logs;
  std::optional<Destination> destination;
  std::vector<JoinIndex> join_indexes;  ///< Their store must be in the federation.
};

struct Planning {
  ExecPlan plan;
  Diagnostics diagnostics;
  std::vector<std::string> explanation;  ///< The optimiser's rules, then the planner's steps.

  bool ok() const { return !diagnostics.has_errors(); }
};

/// ADQL in, ExecPlan out. Problems come back as diagnostics.
Planning plan(std::string_view query, const Federation& federation,
              const PlanOptions& options = {});
Planning plan(const Node& script, const Federation& federation, const PlanOptions& options = {});

}  // namespace adql
