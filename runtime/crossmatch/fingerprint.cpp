#include "runtime/crossmatch/fingerprint.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "plan/tiles/edits.h"

namespace adql::crossmatch {
namespace {

/// The finaliser of SplitMix64: each bit of the result depends on every bit of `bits`.
std::uint64_t mix(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31U);
}

/// A number has one hash, whether a source gives it as an integer or as a double.
std::uint64_t hash_of(const Value& value) {
  constexpr std::uint64_t null = 0x9e3779b97f4a7c15;
  if (const auto* whole = std::get_if<std::int64_t>(&value))
    return static_cast<std::uint64_t>(*whole);
  if (const auto* huge = std::get_if<std::uint64_t>(&value)) return *huge;
  if (const auto* real = std::get_if<double>(&value)) {
    if (std::abs(*real) < 0x1p63 && *real == std::trunc(*real))
      return static_cast<std::uint64_t>(static_cast<std::int64_t>(*real));
    return std::isnan(*real) ? null : std::bit_cast<std::uint64_t>(*real);
  }
  const auto* text = std::get_if<std::string>(&value);
  return text != nullptr ? tiles::stable_hash(*text) : null;
}

}  // namespace

void Fingerprint::add(const Row& row) {
  std::uint64_t hash = 1;
  for (const std::size_t column : columns_) hash = mix(mix(hash) + hash_of(row[column]));
  sum_ += hash;
  ++rows_;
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
  for (Row row; rows.next(row);) fingerprint.add(row);
  return fingerprint.text();
}

}  // namespace adql::crossmatch
