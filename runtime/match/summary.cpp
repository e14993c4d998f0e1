#include "runtime/match/summary.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <numbers>
#include <span>

#include "base/text.h"
#include "runtime/rows/batches.h"

namespace adql::two_tables {
namespace {

constexpr std::size_t most_offsets = 20'000;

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

std::string matched_rows(const DistinctRows& matched, const Table& table) {
  // The rows of a database are only an estimate.
  const std::string rows =
      table.temporary && table.row_count
          ? fmt::format("{} of {}", matched.count(), count_of(*table.row_count, "row"))
          : count_of(matched.count(), "row");
  return fmt::format("{}{} of {}{}", matched.count() == DistinctRows::most ? "at least " : "", rows,
                     table.archive.empty() ? "" : table.archive + ":", table.name);
}

}  // namespace

void DistinctRows::add(const std::vector<std::uint64_t>& hashes) {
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

MatchSummary::MatchSummary(MatchQuery query, const Table& first, const Table& second)
    : query_(std::move(query)), sides_{{{first}, {second}}} {}

void MatchSummary::add(const Batch& batch) {
  lone_rows_ += batch.rows;
  if (!query_.has_pairs) return;
  const std::size_t width = batch.columns.size() - query_.measures.size();
  const std::vector<double> separations = numbers_of(batch.columns[width], batch.rows);
  const std::vector<double> angles = query_.measures.back() == "position_angle"
                                         ? numbers_of(batch.columns.back(), batch.rows)
                                         : std::vector<double>();
  std::vector<std::uint32_t> pairs;
  for (std::uint32_t row = 0; row < batch.rows; ++row) {
    if (std::isnan(separations[row])) continue;
    pairs.push_back(row);
    ++pairs_;
    if (!angles.empty()) sample(separations[row], angles[row]);
  }
  lone_rows_ -= pairs.size();
  const auto columns = std::span(batch.columns).first(width);
  const std::size_t first_width = sides_[0].table.columns.size();
  sides_[0].matched.add(row_hashes(columns.first(first_width), pairs));
  sides_[1].matched.add(row_hashes(columns.subspan(first_width), pairs));
}

/// Reservoir sampling: each of the pairs so far is equally likely to be kept.
void MatchSummary::sample(double separation, double position_angle) {
  const std::size_t place = pairs_ <= most_offsets ? pairs_ - 1 : random_() % pairs_;
  if (place >= most_offsets) return;
  if (place == offsets_.size()) offsets_.emplace_back();
  const double radians = position_angle * std::numbers::pi / 180;
  offsets_[place] = {separation * std::sin(radians), separation * std::cos(radians)};
}

std::string MatchSummary::line() const {
  const std::string lone = count_of(lone_rows_, "row") + " with no partner";
  if (!query_.has_pairs) return lone;
  return fmt::format("{}: {}, and {}{}", count_of(pairs_, "pair"),
                     matched_rows(sides_[0].matched, sides_[0].table),
                     matched_rows(sides_[1].matched, sides_[1].table),
                     query_.has_lone_rows ? "; " + lone : "");
}

}  // namespace adql::two_tables
