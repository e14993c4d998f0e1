#pragma once

#include <cstddef>
#include <memory>

#include "adql/runtime/rows/rows.h"

namespace adql {

/// Prefetches: another thread reads the rows, and any failure, a few batches ahead, so that
/// making rows and using them take a core each. Destroying it waits for `source` to return.
std::unique_ptr<RowReader> read_ahead(RowReader& source,
                                      std::size_t most_bytes = std::size_t{2} << 20U);

}  // namespace adql
