#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "adql/runtime/tables/tables.h"
#include "plan/tiles/selection.h"
#include "runtime/rows/spool.h"

namespace adql {

/// A file's rows, read once for all the queries of a service, with an index of their places on the
/// sky. Safe from many threads.
class ResidentTable : public std::enable_shared_from_this<ResidentTable> {
 public:
  /// Row numbers, in order. Null stands for all the rows.
  using Choice = std::shared_ptr<const std::vector<std::uint64_t>>;

  /// `match` names the position to index, if there is one. Rows past `most_bytes` of memory go to
  /// a temporary file. Throws Error.
  ResidentTable(TableReader& file, const MatchMetadata& match, std::size_t most_bytes);

  const Table& table() const { return table_; }
  std::size_t bytes_in_memory() const { return rows_.bytes_in_memory(); }
  /// False if it has text that an engine must refuse, and so may not be given unchecked.
  bool has_valid_text() const { return has_valid_text_; }
  const std::optional<tiles::PositionColumns>& position() const { return position_; }

  /// At least the rows whose position is in the region.
  Choice rows_in(const Moc& region) const;
  /// Those rows of the columns at these places.
  std::unique_ptr<TableReader> read(std::vector<std::size_t> columns, Choice rows = {}) const;

 private:
  class Reader;

  void add_to_index(const Batch& batch, std::size_t lon, std::size_t lat);

  Table table_;
  Spool rows_;
  std::vector<std::uint64_t> batch_ends_;
  bool has_valid_text_ = true;
  std::optional<tiles::PositionColumns> position_;
  std::vector<std::uint64_t> index_;  ///< Each is a HEALPix cell above a row's number. Sorted.
};

}  // namespace adql
