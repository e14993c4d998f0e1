#include "plan/tiles/census.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "compiler/bound/build.h"
#include "plan/writer/adql_writer.h"

namespace adql::tiles {
namespace {

using bound::ExprPtr;
using planning::adql_name;

constexpr int first_order = 6;  // 49,152 cells, of about a degree.

double number_or_zero(const Value& value) {
  if (const auto* whole = std::get_if<std::int64_t>(&value)) return static_cast<double>(*whole);
  const auto* number = std::get_if<double>(&value);
  return number != nullptr ? *number : 0;
}

ExprPtr cell_of(const JoinSide& side, int order) {
  return bound::function("ivo_healpix_index", Type::BigInt,
                         {bound::integer(order), side.lon, side.lat});
}

/// Adds a patch for each cell that has rows. Gives how many rows are in none.
std::int64_t count_in_cells(const bound::Program& program, const JoinSide& side, int order,
                            const ExprPtr& where, const Asker& ask, Census& census) {
  const ExprPtr cell = cell_of(side, order);
  const bound::Query counts{
      .items = {{cell, "cell"}, {bound::aggregate("count", Type::BigInt, {}), "n"}},
      .from = side.table,
      .where = bound::all_of({bound::all_of(side.filters), where}),
      .group_by = {cell}};
  std::int64_t unplaced = 0;
  for (const Row& row : ask(federated_adql(program, counts))) {
    if (is_null(row[0])) {
      unplaced = std::llround(number_or_zero(row[1]));
    } else {
      census.patches.push_back({{order, std::get<std::int64_t>(row[0])}, number_or_zero(row[1])});
    }
  }
  return unplaced;
}

double greatest_reach(const bound::Program& program, const JoinSide& side, const Asker& ask) {
  if (side.reaches.empty()) return 0;
  bound::Query query{.from = side.table, .where = bound::all_of(side.filters)};
  for (const ExprPtr& reach : side.reaches) {
    query.items.push_back({bound::aggregate("max", Type::Double, {reach}), "reach"});
  }
  double total = 0;
  const std::vector<Row> rows = ask(federated_adql(program, query));
  for (const Value& greatest : rows.at(0)) total += std::max(number_or_zero(greatest), 0.0);
  return total;
}

/// A stated coverage is of the table's own positions, in ICRS.
bool coverage_applies(const bound::Program& program, const JoinSide& side) {
  const Table& table = *side.table->table;
  const auto is_column = [&](const ExprPtr& value, const std::string& name) {
    const ExprPtr& bare = value->op == bound::Op::Cast ? value->args[0] : value;
    return bare->op == bound::Op::Column && program.info(bare->column).column.name == name;
  };
  return !table.match.coverage.empty() && table.row_count &&
         (table.match.frame.empty() || table.match.frame == "ICRS") &&
         is_column(side.lon, table.match.lon) && is_column(side.lat, table.match.lat);
}

std::vector<Density::Patch> spread_evenly(const Moc& coverage, double rows) {
  std::vector<Density::Patch> patches;
  double area = 0;
  for (const healpix::Cell& cell : coverage.cells()) {
    patches.push_back({cell, std::ldexp(1, -2 * cell.order)});
    area += patches.back().rows;
  }
  for (Density::Patch& patch : patches) patch.rows *= std::max(rows, 1.0) / area;
  return patches;
}

const Column* suggested_key(const Table& table, const std::string& given) {
  const auto named = [&](std::string_view name) -> const Column* {
    const auto exact = std::ranges::find(table.columns, name, &Column::name);
    if (exact != table.columns.end()) return &*exact;
    const auto alike = std::ranges::find_if(table.columns, [&](const Column& column) {
      return equal_ignoring_case(column.name, name);
    });
    return alike == table.columns.end() ? nullptr : &*alike;
  };
  if (!given.empty()) return named(given);
  for (const Index& index : table.indexes) {
    if (index.primary && index.columns.size() == 1) return named(index.columns[0]);
  }
  for (const Column& column : table.columns) {
    if (equal_ignoring_case(column.ucd, "meta.id;meta.main")) return &column;
  }
  for (const Index& index : table.indexes) {
    if (index.unique && index.columns.size() == 1) return named(index.columns[0]);
  }
  for (const char* name : {"id", "source_id", "objid"}) {
    if (const Column* column = named(name)) return column;
  }
  return nullptr;
}

}  // namespace

std::string federated_adql(const bound::Program& program, bound::Query query) {
  return planning::AdqlWriter(program, planning::AdqlWriter::Tables::WithArchives)
      .script({}, bound::make(std::move(query)));
}

std::string federated_name(const Table& table) {
  return (table.archive.empty() ? "" : adql_name(table.archive) + ":") +
         (table.schema.empty() ? "" : adql_name(table.schema) + ".") + adql_name(table.name);
}

Census take_census(const bound::Program& program, const JoinSide& side, bool trust_metadata,
                   const Asker& ask) {
  Census census{.reach = greatest_reach(program, side, ask)};
  if (trust_metadata && coverage_applies(program, side)) {
    const Table& table = *side.table->table;
    census.patches =
        spread_evenly(Moc(table.match.coverage), static_cast<double>(table.row_count.value_or(0)));
    return census;
  }
  const std::int64_t unplaced = count_in_cells(program, side, first_order, nullptr, ask, census);
  census.rows = unplaced + std::llround(Density(census.patches).total());
  return census;
}

void refine_census(const bound::Program& program, const JoinSide& side, double most,
                   const Asker& ask, Census& census) {
  constexpr int step = 4;
  constexpr std::size_t most_refined = 500;
  for (int order = first_order; census.rows && order < first_order + 3 * step; order += step) {
    std::ranges::sort(census.patches, std::greater(), &Density::Patch::rows);
    bound::Exprs crowded{cell_of(side, order)};
    std::vector<Density::Patch> refined;
    for (const Density::Patch& patch : census.patches) {
      if (patch.cell.order != order || patch.rows <= most || refined.size() == most_refined)
        continue;
      crowded.push_back(bound::integer(patch.cell.index));
      refined.push_back(patch);
    }
    if (refined.empty()) return;
    std::erase_if(census.patches, [&](const Density::Patch& patch) {
      return patch.cell.order == order && patch.rows >= refined.back().rows &&
             std::ranges::any_of(
                 refined, [&](const auto& other) { return other.cell.index == patch.cell.index; });
    });
    count_in_cells(program, side, order + step,
                   bound::operation(bound::Op::InList, Type::Condition, crowded), ask, census);
  }
}

const Column& find_key(const bound::Relation& relation, const std::string& given,
                       const Asker& ask) {
  const Table& table = *relation.table;
  const std::string hint =
      fmt::format("name a column that identifies each row with --key {}=COLUMN", table.name);
  const Column* key = suggested_key(table, given);
  if (key == nullptr) {
    throw Error("no-key"_code, relation.range,
                given.empty() ? fmt::format("{} has no key that is known", table.name)
                              : fmt::format("{} has no column {}", table.name, given),
                hint);
  }
  const auto guarantees = [&](const Index& index) {
    return index.columns == std::vector{key->name} && (index.primary || index.unique) &&
           !key->nullable;
  };
  if (std::ranges::any_of(table.indexes, guarantees)) return *key;
  const Row counts = ask(fmt::format("SELECT COUNT(*) AS n, COUNT(DISTINCT {}) AS kinds FROM {}",
                                     adql_name(key->name), federated_name(table)))
                         .at(0);
  if (counts[0] == counts[1]) return *key;
  throw Error("no-key"_code, relation.range,
              fmt::format("{} is no key of {}: it has {} different values in {} rows", key->name,
                          table.name, number_or_zero(counts[1]), number_or_zero(counts[0])),
              hint);
}

}  // namespace adql::tiles
