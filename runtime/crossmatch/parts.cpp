#include "runtime/crossmatch/parts.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "plan/tiles/edits.h"
#include "plan/writer/adql_writer.h"

namespace adql::crossmatch {
namespace {

const std::string& adql_of_child(const ExecPlan& plan, const std::string& name) {
  const auto child = std::ranges::find(plan.children, name, &ExecPlan::name);
  if (child != plan.children.end()) return child->adql;
  throw Error("bad-plan"_code, fmt::format("there is no plan for the input {}", name));
}

std::size_t position_column(const Table& table, const std::string& name) {
  const auto column = std::ranges::find(table.columns, name, &Column::name);
  if (column != table.columns.end() && is_numeric(column->type)) {
    return static_cast<std::size_t>(column - table.columns.begin());
  }
  throw Error(
      "bad-plan"_code,
      fmt::format("plan {} must select the number '{}', which places its rows", table.name, name));
}

double degrees_or_nan(const Value& cell) {
  if (const auto* whole = std::get_if<std::int64_t>(&cell)) return static_cast<double>(*whole);
  const auto* number = std::get_if<double>(&cell);
  return number != nullptr ? *number : NAN;
}

}  // namespace

Parts::Parts(const Job& job, const tiles::TileMap& map, std::size_t side)
    : job_(job),
      map_(map),
      input_(job.step.inputs[side]),
      has_margin_(side == 1),
      adql_(adql_of_child(job.plan, input_.name)),
      whole_(job.planned(adql_)),
      table_{.name = input_.name, .columns = whole_.columns, .temporary = true},
      lon_(position_column(table_, input_.lon)),
      lat_(position_column(table_, input_.lat)) {}

void Parts::find_tiles(const Row& row, std::vector<std::size_t>& found) const {
  const healpix::Direction place{degrees_or_nan(row[lon_]), degrees_or_nan(row[lat_])};
  const bool placed = std::isfinite(place.lon) && std::abs(place.lat) <= 90;
  found.clear();
  if (has_margin_) {
    if (placed) map_.find_near(place, job_.step.margin, found);
  } else if (const auto owner = map_.owner(placed ? std::optional(place) : std::nullopt)) {
    found.push_back(*owner);
  }
}

void Parts::check_growth(std::int64_t rows) const {
  if (!input_.rows || rows <= *input_.rows) return;
  throw Error(
      "input-changed"_code,
      fmt::format("{} gives {} rows, but the tiles were cut for {}, so some may lie in none",
                  input_.table, rows, *input_.rows),
      "run `adqlc crossmatch plan` again");
}

void Parts::check_strays(std::int64_t strays) const {
  // Only a join that keeps unmatched rows has a tile for those with no position. Its tiles were cut
  // to hold every row of the first input, unless the user has since taken some out.
  const bool keeps_all = !has_margin_ && map_.owner(std::nullopt).has_value();
  if (strays == 0 || !keeps_all || tiles::checksum_of(job_.plan) != job_.step.checksum) return;
  throw Error("input-changed"_code,
              fmt::format("{} rows of {} lie in none of the tiles, and would be lost", strays,
                          input_.table),
              "run `adqlc crossmatch plan` again");
}

void Parts::prepare(const std::set<std::size_t>& finished, const Cancellation& cancellation) {
  if (input_.by_tile) {
    if (input_.rows)
      check_growth(job_.number(fmt::format("SELECT COUNT(*) AS n FROM ({}\n) AS part", adql_)));
    return;
  }
  SpoolSorter& sorted = sorted_.emplace(table_, job_.step.tiles.size());
  const std::unique_ptr<RowReader> rows = job_.executor.run(whole_, cancellation, job_.report);
  std::int64_t count = 0;
  std::int64_t strays = 0;
  std::vector<std::size_t> found;
  for (Row row; rows->next(row); ++count) {
    find_tiles(row, found);
    if (found.empty()) ++strays;
    for (const std::size_t tile : found) {
      if (!finished.contains(tile)) sorted.add(tile, row);
    }
  }
  check_growth(count);
  check_strays(strays);
}

std::string Parts::adql_for(std::size_t tile) const {
  const std::string lon = planning::adql_name(input_.lon);
  const std::string lat = planning::adql_name(input_.lat);
  std::string test = fmt::format("{0} IS NULL OR {1} IS NULL OR ABS({1}) > 90", lon, lat);
  if (const auto cone = map_.cone_around(tile)) {
    const double radius = cone->radius + tiles::edge_slack + (has_margin_ ? job_.step.margin : 0);
    test = fmt::format("CONTAINS(POINT({}, {}), CIRCLE({}, {}, {})) = 1", lon, lat,
                       cone->centre.lon, cone->centre.lat, std::min(radius, 180.0));
  }
  return fmt::format("SELECT * FROM ({}\n) AS part WHERE {}", adql_, test);
}

Spool Parts::take(std::size_t tile, const Cancellation& cancellation) {
  if (sorted_) return sorted_->take(tile);
  SpoolSorter kept(table_, 1);
  const ExecPlan fetch = job_.planned(adql_for(tile));
  const std::unique_ptr<RowReader> rows = job_.executor.run(fetch, cancellation, job_.report);
  std::vector<std::size_t> found;
  for (Row row; rows->next(row);) {
    find_tiles(row, found);
    if (std::ranges::count(found, tile) > 0) kept.add(0, row);
  }
  return kept.take(0);
}

}  // namespace adql::crossmatch
