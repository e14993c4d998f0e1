#pragma once

#include <memory>

#include "runtime/rows/rows.h"

namespace adql {

/// The same rows and the same failure, read by another thread at most a few batches ahead, so that
/// making rows and using them take a core each. Destroying it waits for `source` to return.
std::unique_ptr<RowReader> read_ahead(RowReader& source);

}  // namespace adql
