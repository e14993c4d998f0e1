#include "compiler/sky/probes.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/text.h"
#include "compiler/sky/sky.h"

namespace adql::sky {
namespace {

constexpr double longest_zone_list = 256;
constexpr double most_zone_steps = 64;
/// With more zones than this to probe for each row, reading the table once is quicker.
constexpr double longest_zone_run = 1200;
/// Q3C 2.0 loses rows in much larger circles.
constexpr double widest_q3c_join = 10;
constexpr double widest_q3c_cone = 60;
/// Both extensions compute distances less exactly than we do.
constexpr double extension_slack = 5e-6;

ExprPtr column_called(const Program& program, const RelationPtr& table, const std::string& name) {
  const auto found = std::ranges::find_if(
      table->columns, [&](ColumnId id) { return program.info(id).column.name == name; });
  return found == table->columns.end() ? nullptr : column(program, *found);
}

/// The table's column that `expr` is, if it is one.
const Column* plain_column(const Program& program, const RelationPtr& table, const ExprPtr& expr) {
  const ColumnId id = without_casts(expr)->column();
  return std::ranges::count(table->columns, id) > 0 ? &program.info(id).column : nullptr;
}

bool can_use(const Block& block, const SkyIndex& index, const Column& lon, const Column& lat) {
  if (!equal_ignoring_case(index.lon, lon.name) || !equal_ignoring_case(index.lat, lat.name))
    return false;
  const Spatial spatial = block.context.options.spatial;
  if (index.kind != SkyIndex::Kind::Zones) {
    const Spatial own = index.kind == SkyIndex::Kind::Q3c ? Spatial::Q3c : Spatial::PgSphere;
    return block.target.postgres_extensions && (spatial == Spatial::Auto || spatial == own);
  }
  if (spatial != Spatial::Auto && spatial != Spatial::Portable) return false;
  if (!index.zone_column.empty()) return true;
  // Only PostgreSQL's index is on cast columns.
  const auto is_double = [](const Column& column) {
    return column.type == Type::Double && !column.needs_conversion;
  };
  return block.target.expression_indexes &&
         (block.target.postgres_extensions || (is_double(lon) && is_double(lat)));
}

Scalar zone_of(const Scalar& lat) {
  return whole_part(lat * zones_per_degree);
}

/// No point of the circle is farther in longitude from its centre, since cos(lat) >= 1 - |lat|
/// / 90.
Scalar half_width(const Scalar& lat, const Scalar& radius) {
  return radius * 90 / geometry::greatest({90 - radius - magnitude(lat), 1e-12});
}

/// For a value from 0 to 360. A window that is not constant and crosses 0 opens fully: that is so
/// rare that on average it only doubles the rows read, and it leaves the engine one plain range.
ExprPtr longitude_window(const ExprPtr& lon, const Place& centre, const Scalar& radius) {
  const Scalar middle = Scalar(centre.lon) - 360 * whole_part(Scalar(centre.lon) / 360);
  const Scalar width = half_width(Scalar(centre.lat), radius);
  const Scalar low = middle - width;
  const Scalar high = middle + width;
  const Truth crosses = magnitude(middle - 180) + width >= 180;
  if (crosses.is(true) && width.value() < 180) {
    const double turn = low.value() <= 0 ? 360 : 0;
    return any_of({between(lon, 0, high + turn - 360), between(lon, low + turn, 360)});
  }
  return between(lon, pick(crosses, 0, low), pick(crosses, 360, high));
}

ExprPtr indexed_window(const IndexedTable& indexed, const Place& centre, const Scalar& radius) {
  if (indexed.index.zone_column.empty() && !indexed.index.raw_lon) {
    return longitude_window(sql(std::string(wrapped_lon_key), Type::Double, {indexed.place.lon}),
                            centre, radius);
  }
  const ExprPtr lon = without_casts(indexed.place.lon);
  return any_of({longitude_window(lon, centre, radius), compare(Op::Less, lon, number(0)),
                 compare(Op::Greater, lon, number(360))});
}

ExprPtr in_constant_zones(const Target& target, const ExprPtr& zone, double first, double last) {
  const auto whole = [](double value) { return integer(static_cast<std::int64_t>(value)); };
  if (last - first >= longest_zone_list) {
    const Exprs operands = {zone, whole(first), whole(last)};
    return target.is_in_run.empty() ? operation(Op::Between, Type::Condition, operands)
                                    : sql(std::string(target.is_in_run), Type::Condition, operands);
  }
  Exprs operands = {zone};
  for (int step = 0; step <= last - first; ++step) operands.push_back(whole(first + step));
  return operation(Op::InList, Type::Condition, operands);
}

/// An index serves its second key only if its first is tested for equality.
std::optional<Probe> probe_zone_numbers(const Block& block, const ExprPtr& zone, const Scalar& lat,
                                        const Scalar& radius) {
  const Target& target = block.target;
  const Scalar first = zone_of(lat - radius);
  const Scalar last = zone_of(lat + radius);
  if (first.is_constant()) {
    if (std::abs(lat.value()) > 90) return Probe{truth(false)};
    return Probe{in_constant_zones(target, zone, first.value(), last.value())};
  }
  const double steps =
      radius.is_constant() ? std::ceil(2 * radius.value() * zones_per_degree) : most_zone_steps;
  if (steps > longest_zone_run) return std::nullopt;
  if (steps == 1 && !target.is_either.empty()) {
    return Probe{
        sql(std::string(target.is_either), Type::Condition, {zone, first.expr(), last.expr()})};
  }
  if (!target.is_in_run.empty()) {
    const ExprPtr sensible = (magnitude(lat) <= 90 && radius >= 0).expr();
    const Scalar reach = geometry::least({radius, 180});
    return Probe{sql(std::string(target.is_in_run), Type::Condition,
                     {zone, choose(sensible, zone_of(lat - reach).expr()),
                      choose(sensible, zone_of(lat + reach).expr())})};
  }
  if (steps >= most_zone_steps) return std::nullopt;
  pool::vector<Exprs> numbers;
  for (int step = 0; step <= steps; ++step) numbers.push_back({integer(step)});
  const RelationPtr table = constant_table(block.program, "steps", {"sky_step"}, numbers);
  const Scalar wanted = first + Scalar(column(block.program, table->columns[0]));
  return Probe{all_of({(wanted <= last).expr(), compare(Op::Equal, zone, wanted.expr())}), table};
}

std::optional<Probe> probe_zones(const Block& block, const IndexedTable& indexed,
                                 const Place& centre, const Scalar& radius) {
  // SQLite scans so small a table, and would then list the zones again for each pair of rows.
  const bool is_small = indexed.table->table->row_count.value_or(1000) < 1000;
  if (is_small && !radius.is_constant() && !block.target.hash_joins) return std::nullopt;
  const std::string& zone_column = indexed.index.zone_column;
  const ExprPtr zone = zone_column.empty()
                           ? sql(std::string(zone_key), Type::Double, {indexed.place.lat})
                           : column_called(block.program, indexed.table, zone_column);
  std::optional<Probe> found = probe_zone_numbers(block, zone, Scalar(centre.lat), radius);
  if (found) found->condition = all_of({found->condition, indexed_window(indexed, centre, radius)});
  return found;
}

/// The extensions raise errors for what is not a position.
Exprs checked_centre(const Place& centre) {
  const Truth valid = is_on_the_sky(centre);
  if (valid.is(true)) return {centre.lon, centre.lat};
  return {choose(valid.expr(), centre.lon), choose(valid.expr(), centre.lat)};
}

/// What q3c_join does, but with the whole index for a row whose circle is too wide for it, and
/// without its guess that one row results, which makes PostgreSQL scan any further table for each.
ExprPtr in_q3c_ranges(const Exprs& row, const Exprs& centre, const Scalar& radius) {
  const ExprPtr pixel = function("q3c key", Type::BigInt, row);
  const ExprPtr narrow = geometry::greatest({radius, 0}).expr();
  const auto end = [&](std::int64_t index) {
    const ExprPtr whole = integer(index == 1 ? std::numeric_limits<std::int64_t>::max() : -1);
    const ExprPtr nearby =
        function("q3c bound", Type::BigInt, {centre[0], centre[1], narrow, integer(index)});
    return radius.is_constant() ? nearby : choose((radius > widest_q3c_join).expr(), whole, nearby);
  };
  Exprs ranges;
  for (std::int64_t index = 0; index < 8; index += 2) {
    ranges.push_back(operation(Op::Between, Type::Condition, {pixel, end(index), end(index + 1)}));
  }
  return any_of(ranges);
}

std::optional<Probe> probe_q3c(const Block& block, const IndexedTable& indexed, const Place& centre,
                               const Scalar& radius) {
  // An index on REAL columns is of another function than one on doubles.
  const Exprs row = {without_casts(indexed.place.lon), without_casts(indexed.place.lat)};
  const Exprs middle = checked_centre(centre);
  const bool is_cone = centre.columns().empty();
  if (!radius.is_constant() ||
      (radius.value() <= widest_q3c_join && !is_cone && !block.is_one_join)) {
    return Probe{in_q3c_ranges(row, middle, radius)};
  }
  const Exprs operands = {row[0], row[1], middle[0], middle[1], radius.expr()};
  if (radius.value() <= widest_q3c_join) {
    return Probe{sql("q3c_join({2}, {3}, {0}, {1}, {4})", Type::Condition, operands)};
  }
  if (radius.value() > widest_q3c_cone || !is_cone) return std::nullopt;
  return Probe{sql("q3c_radial_query({0}, {1}, {2}, {3}, {4})", Type::Condition, operands)};
}

std::optional<Probe> probe_pgsphere(const IndexedTable& indexed, const Place& centre,
                                    const Scalar& radius) {
  const auto in_circle = [&](const Place& middle, const Scalar& size) {
    const Exprs checked = checked_centre(middle);
    return sql(
        "spoint(RADIANS({0}), RADIANS({1})) <@ scircle(spoint(RADIANS({2}), RADIANS({3})), "
        "RADIANS({4}))",
        Type::Condition,
        {indexed.place.lon, indexed.place.lat, checked[0], checked[1], size.expr()});
  };
  // No circle may be larger than a hemisphere.
  if (radius.is_constant())
    return radius.value() < 90 ? std::optional(Probe{in_circle(centre, radius)}) : std::nullopt;
  const Place antipode{(Scalar(centre.lon) + 180).expr(), (-Scalar(centre.lat)).expr()};
  return Probe{any_of({in_circle(centre, geometry::least({geometry::greatest({radius, 0}), 90})),
                       in_circle(antipode, pick(radius >= 90, 90, 0))})};
}

}  // namespace

std::optional<IndexedTable> find_index(const Block& block, const RelationPtr& table,
                                       const Place& place) {
  if (!table || !table->table) return std::nullopt;
  const Column* lon = plain_column(block.program, table, place.lon);
  const Column* lat = plain_column(block.program, table, place.lat);
  if (lon == nullptr || lat == nullptr) return std::nullopt;
  std::optional<IndexedTable> best;
  for (const SkyIndex& index : table->table->sky_indexes) {
    if (can_use(block, index, *lon, *lat) && (!best || index.kind < best->index.kind))
      best = {table, index, place};
  }
  const Spatial spatial = block.context.options.spatial;
  if (best || spatial == Spatial::Auto || spatial == Spatial::Portable) return best;
  const SkyIndex asked_for{spatial == Spatial::Q3c ? SkyIndex::Kind::Q3c : SkyIndex::Kind::PgSphere,
                           lon->name, lat->name};
  return IndexedTable{table, asked_for, place, true};
}

RelationPtr with_zone_columns(Program& program, const RelationPtr& table) {
  if (!table->table) return table;
  RelationPtr result = table;
  for (const SkyIndex& index : table->table->sky_indexes) {
    if (index.zone_column.empty() || column_called(program, result, index.zone_column)) continue;
    Relation copy = *result;
    copy.columns.push_back(program.add_column(index.zone_column, Type::BigInt));
    result = make(std::move(copy));
  }
  return result;
}

std::optional<Probe> probe(const Block& block, const IndexedTable& indexed, const Place& centre,
                           const ExprPtr& radius) {
  const Scalar reach = padded(Scalar(radius));
  switch (indexed.index.kind) {
    case SkyIndex::Kind::Zones: return probe_zones(block, indexed, centre, reach);
    case SkyIndex::Kind::Q3c: return probe_q3c(block, indexed, centre, reach + extension_slack);
    case SkyIndex::Kind::PgSphere: return probe_pgsphere(indexed, centre, reach + extension_slack);
  }
  return std::nullopt;
}

ExprPtr index_order(const SkyIndex& index, const Place& place) {
  if (index.kind == SkyIndex::Kind::Q3c)
    return function("q3c key", Type::BigInt, checked_centre(place));
  return zone_of(Scalar(place.lat)).expr();
}

std::string_view name_of(const SkyIndex& index) {
  if (index.kind == SkyIndex::Kind::Zones) return "zone index";
  return index.kind == SkyIndex::Kind::Q3c ? "Q3C index" : "pgSphere index";
}

}  // namespace adql::sky
