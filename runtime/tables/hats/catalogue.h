#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "adql/runtime/tables/tables.h"
#include "plan/tiles/selection.h"
#include "runtime/tables/hats/row_check.h"
#include "runtime/tables/parquet/scan.h"
#include "schema/moc.h"

// HATS, the Hierarchical Adaptive Tiling Scheme (IVOA Note, version 1.0): a Parquet file for each
// of a set of HEALPix cells, which are smaller where the sky is crowded.

namespace adql::hats {

/// A folder of partitions: those of a catalogue, or of one of its margins.
struct Dataset {
  std::string location;              ///< A path or a URL.
  std::string suffix = ".parquet";   ///< Of a partition's name. With "/", each is a folder.
  std::vector<healpix::Cell> cells;  ///< Sorted and separate.
  bool is_margin = false;
  std::shared_ptr<RowCheck> row_check;

  bool is_remote() const;
  /// Those that have any of the region.
  std::vector<healpix::Cell> cells_in(const Moc& region) const;
  bool has(const healpix::Cell& cell) const;
  /// A partition's name below `location`/dataset, such as "Norder=1/Dir=0/Npix=5.parquet".
  std::string name_of(const healpix::Cell& cell) const;
  /// Throws Error if a partition on disk is missing.
  std::vector<std::string> files_of(const healpix::Cell& cell) const;
};

struct Catalogue {
  Dataset partitions;
  Table table;
  ParquetScan::Part layout;  ///< How the table's columns are read from a partition.
  std::size_t lon = 0;       ///< The places of the columns by which it is partitioned.
  std::size_t lat = 0;
  std::optional<std::size_t> index;  ///< That of the column that has each row's cell of order 29.
  std::vector<std::string> margins;  ///< The locations of those that its collection lists.
  std::string properties;            ///< As text. It changes when the catalogue is made again.

  tiles::PositionColumns position() const {
    return {table.columns[lon].name, table.columns[lat].name};
  }
  std::size_t place_of(const std::string& column) const;
  /// The narrowest margin of at least so many degrees, if there is one. For each partition it has
  /// the rows that lie outside, but no further than that. Throws Error.
  std::optional<Dataset> margin_for(double width) const;
};

/// The catalogue at a path or a URL, or the main one of a collection there. Null if there is
/// neither. Throws Error.
std::shared_ptr<const Catalogue> find_catalogue(const std::string& location,
                                                const ReadOptions& options);

}  // namespace adql::hats
