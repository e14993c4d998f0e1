#include "runtime/match/distinct_rows.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace adql::two_tables {
namespace {

/// The last steps of SplitMix64, by which each bit comes to depend on all.
std::uint64_t mixed(std::uint64_t bits) {
  bits = (bits ^ bits >> 30U) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ bits >> 27U) * 0x94d049bb133111ebU;
  return bits ^ bits >> 31U;
}

/// It does not depend on the array's layout, which may differ from batch to batch.
struct CellHash {
  std::uint64_t operator()(std::monostate /*null*/) const { return 0x9e3779b97f4a7c15U; }
  std::uint64_t operator()(std::integral auto number) const { return number; }
  std::uint64_t operator()(double number) const { return std::bit_cast<std::uint64_t>(number); }
  std::uint64_t operator()(std::string_view text) const {
    return std::hash<std::string_view>()(text);
  }
};

std::vector<std::uint64_t> row_hashes(std::span<const Array> columns, RowNumbers rows) {
  std::vector<std::uint64_t> hashes(rows.size(), 1);
  for (const Array& cells : columns) {
    const auto add_each = [&](const auto& hash_at) {
      for (std::size_t i = 0; i < rows.size(); ++i) {
        const bool is_null = cells.is_null(rows[i]);
        hashes[i] = mixed(hashes[i] + (is_null ? CellHash()(std::monostate()) : hash_at(rows[i])));
      }
    };
    const auto add_numbers = [&]<typename Number>(Number /*zero*/) {
      add_each([&](std::size_t row) { return CellHash()(cells.cells<Number>()[row]); });
    };
    if (with_number_type(cells.layout, add_numbers)) continue;
    Value cell;
    add_each([&](std::size_t row) {
      cells.get(row, cell);
      return std::visit(CellHash(), cell);
    });
  }
  return hashes;
}

}  // namespace

void DistinctRows::add(std::span<const Array> columns, RowNumbers rows) {
  const std::vector<std::uint64_t> hashes = row_hashes(columns, rows);
  constexpr std::size_t ahead = 16;
  for (std::size_t i = 0; i < hashes.size() && count_ < most; ++i) {
    if (3 * count_ > 2 * slots_.size()) {
      count_ = 0;
      for (const std::uint64_t hash : std::exchange(slots_, decltype(slots_)(4 * slots_.size()))) {
        if (hash != 0) insert(hash);
      }
    }
    if (i + ahead < hashes.size())
      __builtin_prefetch(&slots_[hashes[i + ahead] & (slots_.size() - 1)]);
    insert(std::max<std::uint64_t>(hashes[i], 1));
  }
}

void DistinctRows::insert(std::uint64_t hash) {
  const std::size_t mask = slots_.size() - 1;
  std::size_t place = hash & mask;
  while (slots_[place] != 0 && slots_[place] != hash) place = (place + 1) & mask;
  count_ += std::exchange(slots_[place], hash) == 0 ? 1 : 0;
}

}  // namespace adql::two_tables
