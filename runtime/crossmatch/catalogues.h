#pragma once

#include <memory>
#include <optional>

#include "adql/runtime/run.h"
#include "runtime/tables/hats/scan.h"

// Tells which inputs of a join are HATS catalogues. Everything throws Error.

namespace adql::crossmatch {

/// Null unless it is one of the node's files, and a catalogue.
std::shared_ptr<const hats::Catalogue> catalogue_of(const Table& table, const PlanNode& node,
                                                    Executor& executor);

/// Nothing unless all that the plan does is to select columns of a catalogue.
std::optional<hats::Scan> as_catalogue_scan(const ExecPlan& plan, Executor& executor);

}  // namespace adql::crossmatch
