#include "runtime/match/summary.h"

#include <fmt/core.h>

#include <cmath>
#include <numbers>
#include <span>

#include "base/text.h"
#include "runtime/rows/batches.h"

namespace adql::two_tables {

MatchSummary::MatchSummary(MatchQuery query, const Table& first, const Table& second)
    : query_(std::move(query)),
      sides_{{{first, query_.repeats_firsts}, {second, query_.repeats_seconds}}} {}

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
    if (angles.empty()) continue;
    const double radians = angles[row] * std::numbers::pi / 180;
    offsets_.add({separations[row] * std::sin(radians), separations[row] * std::cos(radians)});
  }
  lone_rows_ -= pairs.size();
  const auto columns = std::span(batch.columns).first(width);
  const std::size_t first_width = sides_[0].table.columns.size();
  if (sides_[0].repeats) sides_[0].matched.add(columns.first(first_width), pairs);
  if (sides_[1].repeats) sides_[1].matched.add(columns.subspan(first_width), pairs);
}

std::string MatchSummary::matched_rows(const Side& side) const {
  const Table& table = side.table;
  const std::size_t count = side.repeats ? side.matched.count() : pairs_;
  // The rows of a database are only an estimate.
  const std::string rows = table.temporary && table.row_count
                               ? fmt::format("{} of {}", count, count_of(*table.row_count, "row"))
                               : count_of(count, "row");
  return fmt::format("{}{} of {}{}", side.matched.count() == DistinctRows::most ? "at least " : "",
                     rows, table.archive.empty() ? "" : table.archive + ":", table.name);
}

std::string MatchSummary::line() const {
  std::string lone = count_of(lone_rows_, "row") + " with no partner";
  if (!query_.has_pairs) return lone;
  return fmt::format("{}: {}, and {}{}", count_of(pairs_, "pair"), matched_rows(sides_[0]),
                     matched_rows(sides_[1]), query_.has_lone_rows ? "; " + lone : "");
}

}  // namespace adql::two_tables
