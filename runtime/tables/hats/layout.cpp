#include "runtime/tables/hats/layout.h"

#include <algorithm>
#include <functional>
#include <numeric>

namespace adql::hats {
namespace {

constexpr std::size_t block_cells = 1 << 12;

}  // namespace

void Layout::count(std::int64_t cell) {
  const auto place =
      static_cast<std::size_t>(cell >> (2 * (healpix::deepest_order - finest_order)));
  std::vector<std::uint32_t>& block = counts_[place / block_cells];
  block.resize(block_cells);
  std::uint32_t& rows = block[place % block_cells];
  if (rows < UINT32_MAX) ++rows;
}

std::vector<healpix::Cell> Layout::cells(std::int64_t most_rows) const {
  const auto rows_in = [&](const healpix::Cell& cell) {
    const std::size_t size = std::size_t{1} << (2 * (finest_order - cell.order));
    const std::size_t first = static_cast<std::size_t>(cell.index) * size;
    std::int64_t rows = 0;
    for (std::size_t place = first; place < first + size; place += block_cells) {
      const std::vector<std::uint32_t>& block = counts_[place / block_cells];
      if (block.empty()) continue;
      const std::uint32_t* const start = &block[place % block_cells];
      rows = std::accumulate(start, start + std::min(size, block_cells), rows);
    }
    return rows;
  };
  std::vector<healpix::Cell> cells;
  const std::function<void(const healpix::Cell&)> add = [&](const healpix::Cell& cell) {
    const std::int64_t rows = rows_in(cell);
    // A small field gets a small cell, so that others can tell where it has no rows.
    const bool splits =
        cell.order < finest_order && rows > 0 &&
        (rows > most_rows || std::ranges::count(cell.children(), rows, rows_in) > 0);
    if (splits) std::ranges::for_each(cell.children(), add);
    if (!splits) cells.push_back(cell);
  };
  std::ranges::for_each(healpix::base_cells(), add);
  return cells;
}

}  // namespace adql::hats
