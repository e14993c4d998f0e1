#pragma once

#include <memory>
#include <string>

#include "runtime/tables/hats/scan.h"

namespace adql::hats {

/// One file of a partition, and what is wanted of it.
struct PartitionFile {
  std::string location;
  /// Where its rows lie: the partition's cell, or for a margin the whole sky.
  Moc::Range bounds;
  Moc region;
};

/// Decodes only the scan's columns, in the row groups that may have wanted rows.
std::unique_ptr<RowReader> read_partition(const Scan& scan, PartitionFile file,
                                          const Cancellation& cancellation);

}  // namespace adql::hats
