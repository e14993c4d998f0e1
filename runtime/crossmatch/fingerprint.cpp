#include "runtime/crossmatch/fingerprint.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <numeric>

#include "plan/tiles/edits.h"

namespace adql::crossmatch {
namespace {

/// The finaliser of SplitMix64: each bit of the result depends on every bit of `bits`.
std::uint64_t mix(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31U);
}

constexpr std::uint64_t hash_of_null = 0x9e3779b97f4a7c15;

/// A number has one hash, whether a source gives it as an integer or as a double.
std::uint64_t hash_of(double real) {
  if (std::abs(real) < 0x1p63 && real == static_cast<double>(static_cast<std::int64_t>(real)))
    return static_cast<std::uint64_t>(static_cast<std::int64_t>(real));
  return std::isnan(real) ? hash_of_null : std::bit_cast<std::uint64_t>(real);
}

std::uint64_t hash_of(const Value& value) {
  if (const auto* whole = std::get_if<std::int64_t>(&value))
    return static_cast<std::uint64_t>(*whole);
  if (const auto* huge = std::get_if<std::uint64_t>(&value)) return *huge;
  if (const auto* real = std::get_if<double>(&value)) return hash_of(*real);
  const auto* text = std::get_if<std::string>(&value);
  return text != nullptr ? tiles::stable_hash(*text) : hash_of_null;
}

/// Mixes each cell into the hash of its row.
void add_column(const Array& cells, std::vector<std::uint64_t>& hashes) {
  const auto add_each = [&](const auto& hash_at) {
    for (std::size_t i = 0; i < hashes.size(); ++i)
      hashes[i] = mix(mix(hashes[i]) + (cells.is_null(i) ? hash_of_null : hash_at(i)));
  };
  if (cells.layout == Array::Layout::Float64)
    return add_each([&](std::size_t i) { return hash_of(cells.cells<double>()[i]); });
  if (cells.layout == Array::Layout::Int64)
    return add_each([&](std::size_t i) { return cells.cells<std::uint64_t>()[i]; });
  Value cell;
  add_each([&](std::size_t i) {
    cells.get(i, cell);
    return hash_of(cell);
  });
}

}  // namespace

void Fingerprint::add(const Batch& batch) {
  std::vector<std::uint64_t> hashes(batch.rows, 1);
  for (const std::size_t column : columns_) add_column(batch.columns[column], hashes);
  sum_ = std::accumulate(hashes.begin(), hashes.end(), sum_);
  rows_ += static_cast<std::int64_t>(batch.rows);
}

std::string Fingerprint::text() const {
  return fmt::format("{:016x}", mix(sum_) + static_cast<std::uint64_t>(rows_));
}

std::vector<std::size_t> own_columns(const std::vector<Column>& columns,
                                     const CrossmatchInput& input) {
  std::vector<std::size_t> positions;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const std::string& name = columns[i].name;
    if (!name.starts_with("tile_l") || (name != input.lon && name != input.lat))
      positions.push_back(i);
  }
  return positions;
}

std::string fingerprint_of(RowReader& rows, const CrossmatchInput& input) {
  Fingerprint fingerprint(own_columns(rows.table().columns, input));
  for (Batch batch; rows.next_batch(batch);) fingerprint.add(batch);
  return fingerprint.text();
}

}  // namespace adql::crossmatch
