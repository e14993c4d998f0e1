#pragma once

#include <memory>
#include <vector>

#include "plan/tiles/selection.h"
#include "runtime/tables/hats/catalogue.h"

namespace adql::hats {

/// Some of a catalogue's columns, and the rows that may be needed. Safe from many threads.
/// Its readers throw an Error that names a partition which is missing or damaged.
struct Scan {
  std::shared_ptr<const Catalogue> catalogue;
  std::vector<std::size_t> columns;  ///< By their places in its table.
  tiles::Selection selection;

  Table table() const;
  /// The partitions that it needs, with their footers checked, for an engine that reads them
  /// itself. Nothing if they are remote.
  std::optional<ParquetScan> files() const;
  /// The rows of one partition of `dataset`, which is the catalogue's own or a margin, that are in
  /// `region` too. Each row counts as lying in exactly one place. This scan and `cancellation` must
  /// outlive the reader.
  std::unique_ptr<RowReader> read(const Dataset& dataset, const healpix::Cell& cell,
                                  const Moc& region, const Cancellation& cancellation) const;
};

/// All of its rows, in order, with several partitions decoded at once.
std::unique_ptr<RowReader> read_all(const Scan& scan, const Resources& resources,
                                    const Cancellation& cancellation);

/// A catalogue as any other table.
std::unique_ptr<TableReader> open_catalogue(std::shared_ptr<const Catalogue> catalogue,
                                            const Resources& resources);

}  // namespace adql::hats
