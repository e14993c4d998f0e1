#include "runtime/crossmatch/tiled_input.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "adql/compiler/syntax/search.h"
#include "base/text.h"
#include "compiler/geometry/sphere.h"
#include "plan/tiles/edits.h"
#include "plan/tiles/partitioning.h"
#include "plan/writer/adql_writer.h"
#include "runtime/crossmatch/catalogues.h"
#include "runtime/crossmatch/fingerprint.h"
#include "runtime/tables/hats/statistics.h"
#include "runtime/tiles/catalogue_input.h"

namespace adql::crossmatch {
namespace {

const ExecPlan& child_named(const ExecPlan& plan, const std::string& name) {
  const auto child = std::ranges::find(plan.children, name, &ExecPlan::name);
  if (child != plan.children.end()) return *child;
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

}  // namespace

TiledInput::TiledInput(const Job& job, const tiles::TileMap& map, std::size_t side)
    : job_(job),
      input_(job.step.inputs[side]),
      is_service_(input_.by_tile &&
                  tiles::is_remote_service(child_named(job.plan, input_.name).node)),
      adql_(child_named(job.plan, input_.name).adql),
      whole_(job.planned(adql_)),
      table_{.name = input_.name, .columns = whole_.columns, .temporary = true},
      placement_{map, position_column(table_, input_.lon), position_column(table_, input_.lat),
                 side == 1 ? std::optional(job.step.margin) : std::nullopt},
      partitions_(input_.by_tile ? as_catalogue_scan(whole_, job.executor) : std::nullopt) {
  if (partitions_ && (partitions_->columns[placement_.lon] != partitions_->catalogue->lon ||
                      partitions_->columns[placement_.lat] != partitions_->catalogue->lat))
    partitions_.reset();
}

void TiledInput::check_growth(std::int64_t rows) const {
  if (!input_.rows || rows <= *input_.rows) return;
  throw Error(
      "input-changed"_code,
      fmt::format("{} gives {} rows, but the tiles were cut for {}, so some may lie in none",
                  input_.table, rows, *input_.rows),
      "run `adqlc crossmatch plan` again");
}

void TiledInput::check_uncovered(std::int64_t uncovered) const {
  // Only a join that keeps unmatched rows has a tile for those with no position. Its tiles were cut
  // to hold every row of the first input, unless the user has since taken some out.
  const bool keeps_all = !placement_.margin && placement_.map.owner(std::nullopt).has_value();
  if (uncovered == 0 || !keeps_all || tiles::checksum_of(job_.plan) != job_.step.checksum) return;
  throw Error("input-changed"_code,
              fmt::format("{} rows of {} lie in none of the tiles, and would be lost", uncovered,
                          input_.table),
              "run `adqlc crossmatch plan` again");
}

/// The columns that the join's query uses for more than its items.
std::vector<std::size_t> TiledInput::deciding_columns() const {
  Node script = tiles::parse_plan_adql(job_.plan.adql);
  rewrite(script, [](Node& node) {
    if (node.kind == Kind::SelectList) node.children.clear();
  });
  std::set<std::string> used{to_lower(input_.key)};
  for (const Node* column : find_all(script, Kind::Column))
    used.insert(to_lower(column->children.back().text));
  std::vector<std::size_t> columns = own_columns(table_.columns, input_);
  std::erase_if(columns,
                [&](std::size_t i) { return !used.contains(to_lower(table_.columns[i].name)); });
  return columns;
}

/// A service's table may be too large to fetch, so the service is asked for sums that change with
/// its rows. They add whole numbers, which gives the same result in any order.
std::string TiledInput::summary_query() const {
  const auto key = std::ranges::find(table_.columns, input_.key, &Column::name);
  const bool has_number_key = key != table_.columns.end() && is_numeric(key->type);
  const std::string salt = has_number_key ? " + " + planning::adql_name(key->name) : "";
  std::string items = "COUNT(*) AS n";
  for (const std::size_t i : own_columns(table_.columns, input_)) {
    const std::string name = planning::adql_name(table_.columns[i].name);
    items += is_numeric(table_.columns[i].type)
                 ? fmt::format(", SUM(FLOOR(1000 * SIN(1e6 * {}{}))) AS s{}", name, salt, i)
                 : fmt::format(", COUNT({}) AS s{}", name, i);
  }
  // A table that was too large to count is summed only around the tiles.
  const auto cone = input_.rows ? std::nullopt : placement_.map.cone_around_all();
  return fmt::format("SELECT {} FROM ({}\n) AS part{}", items, adql_,
                     cone ? " WHERE " + test_of(*cone) : "");
}

std::string TiledInput::fingerprint_now() const {
  if (partitions_) return hats::fingerprint_of(*partitions_->catalogue);
  return is_service_ ? job_.fingerprint(summary_query()) : job_.fingerprint(adql_, input_);
}

InputRecord TiledInput::prepare(const std::set<std::size_t>& finished,
                                const Cancellation& cancellation) {
  if (partitions_) {
    source_ = std::make_unique<tiles::CatalogueInput>(table_, *partitions_, placement_.map,
                                                      placement_.margin, job_.cancellation);
  }
  if (partitions_ || is_service_) {
    const std::string fingerprint = fingerprint_now();
    return {fingerprint, partitions_ ? adql_ : summary_query(), fingerprint, true};
  }
  if (input_.by_tile) return read_through(nullptr, cancellation);
  auto sorted = std::make_unique<tiles::SortedInput>(table_, placement_, finished);
  InputRecord record = read_through(sorted.get(), cancellation);
  sorted->finish();
  source_ = std::move(sorted);
  return record;
}

InputRecord TiledInput::read_through(tiles::SortedInput* sorted,
                                     const Cancellation& cancellation) const {
  const std::vector<std::size_t> deciding = deciding_columns();
  Fingerprint of_all(own_columns(table_.columns, input_));
  Fingerprint of_deciding(deciding);
  const std::unique_ptr<RowReader> rows = job_.executor.run(whole_, cancellation, job_.report);
  std::int64_t uncovered = 0;
  for (Batch batch; rows->next_batch(batch);) {
    of_all.add(batch);
    of_deciding.add(batch);
    if (sorted != nullptr) uncovered += sorted->add(batch);
  }
  check_growth(of_all.rows());
  check_uncovered(uncovered);
  std::vector<std::string> names;
  names.reserve(deciding.size());
  for (const std::size_t i : deciding) names.push_back(planning::adql_name(table_.columns[i].name));
  return {of_all.text(), fmt::format("SELECT {} FROM ({}\n) AS part", join(names, ", "), adql_),
          of_deciding.text()};
}

std::string TiledInput::test_of(const tiles::TileMap::Cone& cone) const {
  const double radius = cone.radius + tiles::edge_slack + placement_.margin.value_or(0);
  return fmt::format("CONTAINS(POINT({}, {}), CIRCLE({}, {}, {})) = 1",
                     planning::adql_name(input_.lon), planning::adql_name(input_.lat),
                     cone.centre.lon, cone.centre.lat, std::min(radius, 180.0));
}

std::string TiledInput::adql_for(std::size_t tile) const {
  const std::string lon = planning::adql_name(input_.lon);
  const std::string lat = planning::adql_name(input_.lat);
  std::string test =
      fmt::format("{0} IS NULL OR {1} IS NULL OR ABS({1}) > 90 OR {0} < {2} OR {0} > {3}", lon, lat,
                  geometry::least_longitude, geometry::greatest_longitude);
  if (const auto cone = placement_.map.cone_around(tile)) test = test_of(*cone);
  return fmt::format("SELECT * FROM ({}\n) AS part WHERE {}", adql_, test);
}

Spool TiledInput::fetch(std::size_t tile, const Cancellation& cancellation) const {
  SpoolSorter kept(table_, 1);
  const ExecPlan query = job_.planned(adql_for(tile));
  const std::unique_ptr<RowReader> rows = job_.executor.run(query, cancellation, job_.report);
  std::vector<SpoolSorter::Route> routes;
  for (Batch batch; rows->next_batch(batch); routes.clear()) {
    placement_.route(batch, routes);
    std::erase_if(routes, [&](const SpoolSorter::Route& route) { return route.spool != tile; });
    for (SpoolSorter::Route& route : routes) route.spool = 0;
    kept.add(batch, routes);
  }
  return kept.take(0);
}

bool TiledInput::put(Engine& engine, std::size_t tile, const Cancellation& cancellation) {
  if (source_) return source_->put(engine, tile, cancellation);
  const Spool rows = fetch(tile, cancellation);
  engine.load(table_, *rows.read(), cancellation);
  return rows.size() > 0;
}

}  // namespace adql::crossmatch
