#pragma once

#include <memory>

#include "adql/runtime/rows/rows.h"

namespace adql {

/// Prefetches: another thread reads the rows, and any failure, a few batches ahead, so that
/// making rows and using them take a core each. Destroying it waits for `source` to return.
std::unique_ptr<RowReader> read_ahead(RowReader& source);

}  // namespace adql
