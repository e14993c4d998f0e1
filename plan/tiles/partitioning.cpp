#include "plan/tiles/partitioning.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "plan/endpoint.h"

namespace adql::tiles {
namespace {

/// The rows to expect of a join: each source of the sparser table has one partner, and some more
/// by chance.
double expected_rows(const TiledJoin& join, const Density& first, const Density& second,
                     double margin) {
  double pairs = 0;
  double matched = 0;
  for (const auto& [cell, rows] : first.bins()) {
    const double others = second.rows_in(cell);
    const double area = std::ldexp(10800 / std::numbers::pi, -2 * cell.order);
    matched += std::min(rows, others);
    pairs += std::max(std::min(rows, others),
                      rows * others * std::min(std::numbers::pi * margin * margin / area, 1.0));
  }
  switch (join.kind) {
    case TiledJoin::Kind::Inner: return pairs;
    case TiledJoin::Kind::Left: return pairs + first.total() - matched;
    case TiledJoin::Kind::Dropout: return first.total();
    default: return matched;
  }
}

}  // namespace

bool is_remote_service(const PlanNode& node) {
  return !node.replicas.empty() && !Endpoint(node.replicas[0]).is_database();
}

double partition_sky(const bound::Program& program, const TiledJoin& join,
                     std::array<SkyHistogram, 2> histograms, std::optional<TileSizes> sizes,
                     const RunQuery& run_query, std::vector<ExecPlan>& parts,
                     CrossmatchStep& step) {
  constexpr double rows_in_a_tile = 400'000;
  constexpr double bytes_in_a_tile = 64e6;
  double rows = 0;
  double bytes = 0;
  step.margin = join.reach;
  for (std::size_t i = 0; i < 2; ++i) {
    const SkyHistogram& histogram = histograms[i];
    const std::int64_t own = histogram.rows.value_or(std::llround(Density(histogram.bins).total()));
    parts[i].estimate = {own, own * parts[i].estimate.bytes,
                         histogram.rows ? Estimate::Basis::Probe : Estimate::Basis::Metadata};
    rows += static_cast<double>(own);
    bytes += static_cast<double>(parts[i].estimate.bytes);
    step.inputs[i].rows = histogram.rows;
    step.margin += histogram.reach;
  }
  step.margin = std::min(step.margin * 1.00001, 180.0);  // FK4 stretches the sky a little.
  if (!sizes)
    sizes = {1 +
             static_cast<std::size_t>(std::max(rows / rows_in_a_tile, bytes / bytes_in_a_tile))};
  const double crowded = sizes->most_rows.value_or(rows / static_cast<double>(sizes->count));
  for (std::size_t i = 0; i < 2; ++i) {
    refine_histogram(program, join.sides[i], std::max(crowded, fewest_rows_to_refine), run_query,
                     histograms[i]);
  }
  const Density first(histograms[0].bins);
  const Density second(histograms[1].bins);
  step.tiles = cut_tiles(first, second, join.keeps_unmatched(), step.margin, *sizes);
  if (join.keeps_unmatched()) step.tiles.emplace_back();
  return expected_rows(join, first, second, step.margin);
}

}  // namespace adql::tiles
