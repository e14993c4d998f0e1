#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "adql/runtime/run.h"
#include "runtime/crossmatch/store.h"

// Running the plans of `adqlc crossmatch`. Each table is built under another name and renamed when
// it is whole. Any step may be killed at any moment, and run again.

namespace adql::crossmatch {

struct TileProgress {
  std::size_t done = 0;
  std::size_t total = 0;
  double seconds_left = 0;
};

struct StepOptions {
  CompileOptions compile;  ///< Its catalog adds functions and footprints to the federation's.
  std::size_t jobs = 1;    ///< How many tiles to match at once.
  bool replace = false;    ///< Drop what an earlier join of this name has left.
  std::vector<std::string> columns;  ///< To expand; with none, all that the plan lists.
  /// Expand although an input has changed, as long as each pair still matches.
  bool allow_changed = false;
  /// For expand: the join plan that lies beside it, if any. Version 1 of the store has the
  /// conditions only of inner joins.
  std::optional<ExecPlan> join;
  /// Called after each tile, by one thread at a time.
  std::function<void(const TileProgress&)> progress;
};

/// One run of one plan, with all that it needs.
struct Job {
  const ExecPlan& plan;
  const CrossmatchStep& step;
  Executor& executor;  ///< Its federation is described.
  Store& store;
  const StepOptions& options;
  const Cancellation& cancellation;
  Report& report;

  /// These plan a query across the sources, and the last three also run it. They throw Error.
  ExecPlan planned(const Node& script) const;
  ExecPlan planned(const std::string& adql) const;
  std::vector<Row> rows(const std::string& adql) const;
  std::string fingerprint(const std::string& adql, const CrossmatchInput& input = {}) const;
  /// The value of a query of one row and one column.
  std::int64_t number(const Node& script) const;

  /// The release that this run's sources state, or else the plan's. Empty if neither has one.
  std::string current_release(const CrossmatchInput& input) const;
  /// Throws Error if the input now has another release. `when` ends the message: "it was joined".
  void require_release(const CrossmatchInput& input, const std::string& release, const char* when,
                       const std::string& hint) const;
};

// These give a line that says what was done. They throw Error.
std::string run_join(const Job& job);
std::string run_reduce(const Job& job);
std::string run_expand(const Job& job);

}  // namespace adql::crossmatch
