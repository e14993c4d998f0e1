#pragma once

#include <string>
#include <vector>

#include "plan/tiles/intervals.h"
#include "plan/tiles/tiling.h"
#include "runtime/tables/hats/catalogue.h"

// What can be told of a catalogue without reading its rows. Everything throws Error.

namespace adql::hats {

/// About how many rows there are in each partition that has any of the region.
tiles::Density density_of(const Catalogue& catalogue, const Moc& region);

/// Holds the values of a column. If the footers have no statistics for it, the column is read.
class ColumnRanges {
 public:
  /// `cancellation` must outlive this.
  ColumnRanges(std::shared_ptr<const Catalogue> catalogue, const Resources& resources,
               const Cancellation& cancellation);

  tiles::Interval of(std::size_t column);

 private:
  std::vector<std::string> files_of_footers();
  std::optional<tiles::Interval> stated(std::size_t column);

  std::shared_ptr<const Catalogue> catalogue_;
  Resources resources_;
  const Cancellation& cancellation_;
  std::shared_ptr<DiskFile> footers_;
};

/// Widens `interval` to hold the numbers in a column of a batch.
void include_values(tiles::Interval& interval, const Array& cells, std::size_t rows);

/// A hash of its properties and of the footers of its partitions, whose sizes and statistics change
/// with nearly any change of their rows. Of a catalogue on the web, only the list of them counts.
std::string fingerprint_of(const Catalogue& catalogue);

}  // namespace adql::hats
