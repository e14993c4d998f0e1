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
  std::shared_ptr<RowCheck> row_check;
};

/// Decodes only the scan's columns, in the row groups that may have wanted rows.
std::unique_ptr<RowReader> read_partition(const Scan& scan, PartitionFile file,
                                          const Cancellation& cancellation);
/// Reads only the footer, and throws what read_partition() would for a fault in that.
void check_partition(const Scan& scan, PartitionFile file);

}  // namespace adql::hats
