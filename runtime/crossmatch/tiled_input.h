#pragma once

#include <cstddef>
#include <optional>
#include <set>

#include "runtime/crossmatch/steps.h"
#include "runtime/tables/hats/scan.h"
#include "runtime/tiles/sorted_input.h"

namespace adql::crossmatch {

/// One input of a join plan: how its tiles are got, and whether it is still as it was.
class TiledInput final : public tiles::TileInput {
 public:
  /// `side` is 0 for the input whose rows each have one tile, and 1 for that with a margin.
  TiledInput(const Job& job, const tiles::TileMap& map, std::size_t side);

  /// Takes its fingerprints. Unless an index or partitions can serve, it also keeps the rows of the
  /// tiles that are not `finished`. Throws Error if the input has outgrown the tiles.
  InputRecord prepare(const std::set<std::size_t>& finished, const Cancellation& cancellation);
  /// What prepare() would now give as InputRecord::fingerprint.
  std::string fingerprint_now() const;

  const Table& table() const override { return table_; }
  bool put(Engine& engine, std::size_t tile, const Cancellation& cancellation) override;

 private:
  InputRecord read_through(tiles::SortedInput* sorted, const Cancellation& cancellation) const;
  Spool fetch(std::size_t tile, const Cancellation& cancellation) const;
  std::string test_of(const tiles::TileMap::Cone& cone) const;
  std::string adql_for(std::size_t tile) const;
  std::vector<std::size_t> deciding_columns() const;
  std::string summary_query() const;
  void check_growth(std::int64_t rows) const;
  void check_uncovered(std::int64_t uncovered) const;

  const Job& job_;
  const CrossmatchInput& input_;
  bool is_service_;
  std::string adql_;
  ExecPlan whole_;
  Table table_;
  tiles::Placement placement_;
  std::optional<hats::Scan> partitions_;      ///< Set if its tiles are read from a catalogue.
  std::unique_ptr<tiles::TileInput> source_;  ///< Null if each tile is fetched by a query.
};

}  // namespace adql::crossmatch
