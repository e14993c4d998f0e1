#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "runtime/executor/executor.h"
#include "schema/overrides.h"

namespace adql {

struct DescribeOptions {
  /// Asks a database even if it has a tableset, since only it knows how its columns are stored.
  bool live = true;
  /// If a query is given, only the archives that it may be using are contacted.
  std::optional<std::string_view> query;
};

struct Description {
  Diagnostics warnings;
  /// The errors of archives that did not answer and have no tableset. A query may not need them.
  std::vector<EngineError> failures;
};

/// Fills the catalogs of the executor's federation from the nodes and the files, all at once.
/// Throws Error.
Description describe_archives(Executor& executor, const DescribeOptions& options,
                              const Cancellation& cancellation);

/// `A:t` is a table of A, or what any archive publishes as that. A bare name is the user's own
/// table if there is one, and else the table of that name in each archive.
/// Call it once the archives are described. Throws Error.
void apply_override(Federation& federation, const MatchOverride& setting);

}  // namespace adql
