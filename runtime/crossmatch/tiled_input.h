#pragma once

#include <cstddef>
#include <optional>
#include <set>

#include "plan/tiles/tiling.h"
#include "runtime/crossmatch/steps.h"
#include "runtime/rows/spool.h"

namespace adql::crossmatch {

/// One input of a join, tile by tile.
class TiledInput {
 public:
  /// `side` is 0 for the input whose rows each have one tile, and 1 for that with a margin.
  TiledInput(const Job& job, const tiles::TileMap& map, std::size_t side);

  /// The temporary table from which the join's query reads one tile's rows.
  const Table& table() const { return table_; }

  /// Reads the input through for its fingerprints. Unless an index can serve, it also keeps the
  /// rows of the tiles that are not `finished`. Throws Error if the input has outgrown the tiles.
  InputRecord prepare(const std::set<std::size_t>& finished, const Cancellation& cancellation);
  /// What prepare() would now give as InputRecord::fingerprint.
  std::string fingerprint_now() const;
  /// The rows of one tile. Safe from many threads, for different tiles.
  Spool take(std::size_t tile, const Cancellation& cancellation);

 private:
  void find_tiles(const Row& row, std::vector<std::size_t>& found) const;
  std::string test_of(const tiles::TileMap::Cone& cone) const;
  std::string adql_for(std::size_t tile) const;
  std::vector<std::size_t> deciding_columns() const;
  std::string summary_query() const;
  void check_growth(std::int64_t rows) const;
  void check_uncovered(std::int64_t uncovered) const;

  const Job& job_;
  const tiles::TileMap& map_;
  const CrossmatchInput& input_;
  bool has_margin_;
  bool is_service_;
  std::string adql_;
  ExecPlan whole_;
  Table table_;
  std::size_t lon_, lat_;
  std::optional<SpoolSorter> sorted_;
};

}  // namespace adql::crossmatch
