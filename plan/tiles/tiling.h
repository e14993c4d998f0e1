#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <vector>

#include "adql/plan/exec_plan.h"
#include "schema/healpix.h"
#include "schema/moc.h"

namespace adql::tiles {

/// Degrees that margins gain, so that rounding at a tile's edge loses nothing.
constexpr double edge_slack = 1e-6;

/// Degrees by which two engines may differ about where a row lies.
constexpr double rounding = 1e-9;
/// `place`, and then the places around it to which another engine might round it.
std::array<healpix::Direction, 9> roundings_of(const healpix::Direction& place);

/// Rows are first counted in the 49,152 cells of this order, which are about a degree wide.
constexpr int histogram_order = 6;

/// How a table's rows are spread over the sky. Within each bin they are taken to be even.
class Density {
 public:
  struct Bin {
    healpix::Cell cell;
    double rows = 0;
  };

  /// The bins must not overlap.
  explicit Density(std::vector<Bin> bins);

  double rows_in(const healpix::Cell& cell) const;
  double total() const { return before_.back(); }
  const std::vector<Bin>& bins() const { return bins_; }
  Moc coverage() const;

 private:
  std::vector<Bin> bins_;       ///< Sorted.
  std::vector<double> before_;  ///< The rows before each bin, and then all of them.
};

struct TileSizes {
  std::size_t count = 1;  ///< There are at most so many tiles.
  /// If given, only a cell with more rows is split. Others may be whole partitions, each of which
  /// would be read again for every tile that has a part of it.
  std::optional<double> most_rows;
};

/// For inputs that have so many rows in all.
TileSizes tile_sizes(double rows, double most_rows, std::size_t threads);

/// Tiles with about equal rows. They cover the rows of `first` that may be within `margin` of a row
/// of `second`; or, with `keep_all`, all of them.
std::vector<Tile> cut_tiles(const Density& first, const Density& second, bool keep_all,
                            double margin, const TileSizes& sizes);

/// Finds the tiles that a position belongs to.
class TileMap {
 public:
  /// Throws Error if tiles overlap.
  explicit TileMap(const std::vector<Tile>& tiles);

  std::size_t size() const { return cells_.size(); }
  Moc cells_of(std::size_t tile) const { return Moc(cells_[tile]); }

  /// The one tile that holds `place`, if any does. Nothing stands for a row with no position.
  std::optional<std::size_t> owner(const std::optional<healpix::Direction>& place) const;
  /// Each tile within `margin` of `place`, once, and perhaps some that are a little further.
  void find_near(const healpix::Direction& place, double margin,
                 std::vector<std::size_t>& found) const;

  /// A cell outside the tiles that cut_tiles() would cover, given these arguments.
  std::optional<healpix::Cell> find_gap(const Density& first, const Density& second, bool keep_all,
                                        double margin) const;

  struct Cone {
    healpix::Direction centre;
    double radius = 0;
  };
  /// A cone around a tile; nothing for the tile of rows with no position.
  std::optional<Cone> cone_around(std::size_t tile) const;
  std::optional<Cone> cone_around_all() const;

 private:
  struct TileCell {
    healpix::Cell cell;
    std::size_t tile;
  };

  static std::optional<Cone> cone_around(const std::vector<healpix::Cell>& cells);
  /// The first cell of any tile that overlaps `cell`, or null.
  const TileCell* tile_cell_in(const healpix::Cell& cell) const;
  void search(const Cone& cone, const healpix::Cell& cell, std::vector<std::size_t>& found) const;

  std::vector<TileCell> tile_cells_;               ///< Sorted.
  std::vector<std::vector<healpix::Cell>> cells_;  ///< By tile.
  std::optional<std::size_t> unplaced_;
};

}  // namespace adql::tiles
