#include "plan/tiles/sky_histogram.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "compiler/bound/build.h"
#include "plan/tiles/links.h"

namespace adql::tiles {
namespace {

using bound::ExprPtr;

double number_or_zero(const Value& value) {
  return nearest_double(value).value_or(0);
}

ExprPtr cell_of(const JoinSide& side, int order) {
  return bound::function("ivo_healpix_index", Type::BigInt,
                         {bound::integer(order), side.lon, side.lat});
}

/// Adds a bin for each cell that has rows. Gives how many rows are in none.
std::int64_t count_in_cells(const bound::Program& program, const JoinSide& side, int order,
                            const ExprPtr& where, const RunQuery& run_query,
                            SkyHistogram& histogram) {
  const ExprPtr cell = cell_of(side, order);
  const bound::Query counts{
      .items = {{cell, "cell"}, {bound::aggregate("count", Type::BigInt, {}), "n"}},
      .from = side.table,
      .where = bound::all_of({bound::all_of(side.filters), where}),
      .group_by = {cell}};
  std::int64_t unplaced = 0;
  for (const Row& row : run_query(federated_adql(program, counts))) {
    if (is_null(row[0])) {
      unplaced = std::llround(number_or_zero(row[1]));
    } else {
      histogram.bins.push_back({{order, std::get<std::int64_t>(row[0])}, number_or_zero(row[1])});
    }
  }
  return unplaced;
}

/// A stated coverage is of the table's own positions, in ICRS.
bool coverage_applies(const bound::Program& program, const JoinSide& side) {
  const Table& table = *side.table->table;
  return !table.match.coverage.empty() && table.row_count &&
         (table.match.frame.empty() || table.match.frame == "ICRS") &&
         is_at_columns(program, {side.lon, side.lat}, *side.table, table.match.lon,
                       table.match.lat);
}

std::vector<Density::Bin> spread_evenly(const Moc& coverage, double rows) {
  std::vector<Density::Bin> bins;
  double area = 0;
  for (const healpix::Cell& cell : coverage.cells()) {
    bins.push_back({cell, std::ldexp(1, -2 * cell.order)});
    area += bins.back().rows;
  }
  for (Density::Bin& bin : bins) bin.rows *= std::max(rows, 1.0) / area;
  return bins;
}

}  // namespace

double greatest_reach(const bound::Program& program, const JoinSide& side,
                      const RunQuery& run_query) {
  if (side.reaches.empty()) return 0;
  bound::Query query{.from = side.table, .where = bound::all_of(side.filters)};
  for (const ExprPtr& reach : side.reaches) {
    query.items.push_back({bound::aggregate("max", Type::Double, {reach}), "reach"});
  }
  double total = 0;
  const std::vector<Row> rows = run_query(federated_adql(program, query));
  for (const Value& greatest : rows.at(0)) total += std::max(number_or_zero(greatest), 0.0);
  return total;
}

SkyHistogram build_histogram(const bound::Program& program, const JoinSide& side,
                             bool trust_metadata, const RunQuery& run_query) {
  SkyHistogram histogram{.reach = greatest_reach(program, side, run_query)};
  if (trust_metadata && coverage_applies(program, side)) {
    const Table& table = *side.table->table;
    histogram.bins =
        spread_evenly(Moc(table.match.coverage), static_cast<double>(table.row_count.value_or(0)));
    return histogram;
  }
  const std::int64_t unplaced =
      count_in_cells(program, side, histogram_order, nullptr, run_query, histogram);
  histogram.rows = unplaced + std::llround(Density(histogram.bins).total());
  return histogram;
}

void refine_histogram(const bound::Program& program, const JoinSide& side, double most,
                      const RunQuery& run_query, SkyHistogram& histogram) {
  constexpr int step = 4;
  constexpr std::size_t most_refined = 500;
  for (int order = histogram_order; histogram.rows && order < histogram_order + 3 * step;
       order += step) {
    std::ranges::sort(histogram.bins, std::greater(), &Density::Bin::rows);
    bound::Exprs crowded{cell_of(side, order)};
    std::vector<Density::Bin> refined;
    for (const Density::Bin& bin : histogram.bins) {
      if (bin.cell.order != order || bin.rows <= most || refined.size() == most_refined) continue;
      crowded.push_back(bound::integer(bin.cell.index));
      refined.push_back(bin);
    }
    if (refined.empty()) return;
    std::erase_if(histogram.bins, [&](const Density::Bin& bin) {
      return bin.cell.order == order && bin.rows >= refined.back().rows &&
             std::ranges::any_of(
                 refined, [&](const auto& other) { return other.cell.index == bin.cell.index; });
    });
    count_in_cells(program, side, order + step,
                   bound::operation(bound::Op::InList, Type::Condition, crowded), run_query,
                   histogram);
  }
}

}  // namespace adql::tiles
