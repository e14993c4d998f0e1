#include "runtime/watch/known_events.h"

#include <algorithm>
#include <cmath>

namespace adql::watch {
namespace {

bool is_similar(const Value& one, const Value& other) {
  const auto number = [](const Value& value) { return nearest_double(value).value_or(NAN); };
  if (one == other) return true;
  if (!std::holds_alternative<double>(one) && !std::holds_alternative<double>(other)) return false;
  constexpr double single_precision = 1e-6;
  constexpr double rounding_of_angles = 1e-12;
  return std::abs(number(one) - number(other)) <=
         single_precision * std::abs(number(one)) + rounding_of_angles;
}

/// A file's column of integers turns into one of doubles when it gains a fraction. NaN has no
/// order.
Value comparable(const Value& value) {
  const auto* real = std::get_if<double>(&value);
  if (real == nullptr) return value;
  if (std::isnan(*real)) return "NaN";
  const bool is_whole = std::abs(*real) < 1e15 && *real == std::trunc(*real);
  return is_whole ? Value(static_cast<std::int64_t>(*real)) : value;
}

}  // namespace

KnownEvents::KnownEvents(const std::vector<Row>& rows, std::size_t cursors) : cursors_(cursors) {
  for (const Row& row : rows) ++counts_[with_cursors_first(row)];
}

Row KnownEvents::with_cursors_first(const Row& row) const {
  Row key(row.size());
  std::transform(row.rbegin(), row.rend(), key.begin(), comparable);
  return key;
}

bool KnownEvents::take_same(const Row& row) {
  const auto known = counts_.find(with_cursors_first(row));
  if (known == counts_.end()) return false;
  if (--known->second == 0) counts_.erase(known);
  return true;
}

bool KnownEvents::take_similar(const Row& row) {
  const Row key = with_cursors_first(row);
  const Row cursors(key.begin(), key.begin() + static_cast<std::ptrdiff_t>(cursors_));
  for (auto known = counts_.lower_bound(cursors); known != counts_.end(); ++known) {
    if (std::ranges::mismatch(cursors, known->first).in1 != cursors.end()) break;
    if (!std::ranges::equal(key, known->first, is_similar)) continue;
    if (--known->second == 0) counts_.erase(known);
    return true;
  }
  return false;
}

}  // namespace adql::watch
