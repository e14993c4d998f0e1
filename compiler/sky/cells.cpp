#include "compiler/sky/cells.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace adql::sky {
namespace {

/// What a cell's number grows by from one row of cells to the next. Rows may be longer than this:
/// two far cells then share a number, which costs only a few more candidates.
constexpr std::int64_t row_step = 1'000'000;
constexpr double widest_radius = 36;

constexpr Label places{"places", "Usable rows, and degrees east on a flat map (128 > 90 sqrt 2)."};
constexpr Label places_with_reach{
    "places", "Usable rows: degrees east on a flat map (128 > 90 sqrt 2), and their reach."};
constexpr Label understated_places{
    "places", "Usable rows, with east on a flat map. BETWEEN is only a hint to the planner."};
constexpr Label boxes{"boxes",
                      "The cells (column + 1000000 row) at two corners of a box around each row."};
constexpr Label cells{"cells", "Each row once for each of the 1, 2 or 4 cells in its box."};

/// The folded longitude and the distance from the pole are each at most 90, so this changes by at
/// most 90 * sqrt(2) / 128 of the way that a place moves, which is less than all of it.
Scalar east_of(const Place& place) {
  const Scalar lon(place.lon);
  const Scalar folded = magnitude(lon - 360 * whole_part(lon / 360) - 180) - 90;
  return folded * (90 - magnitude(Scalar(place.lat))) / 128;
}

/// Engines sort and hash integers faster than doubles.
ExprPtr as_integer(const ExprPtr& whole) {
  return make(Expr{.op = Op::Cast, .type = Type::BigInt, .args = {whole}, .in_domain = true});
}

ExprPtr cell_at(const Grid& grid, const Scalar& east, const Scalar& north) {
  const Scalar row = static_cast<double>(row_step) * whole_part(north / grid.size);
  return as_integer((whole_part(east / grid.size) + row + grid.origin).expr());
}

/// For each difference between a box's last cell and its first, the steps from the first to each
/// of its cells. Looking these up is much faster than testing four corners for each row.
RelationPtr steps_in_boxes(Program& program) {
  pool::vector<Exprs> rows;
  for (const std::int64_t high : {0, 1}) {
    for (const std::int64_t wide : {0, 1}) {
      for (std::int64_t north = 0; north <= high; ++north) {
        for (std::int64_t east = 0; east <= wide; ++east)
          rows.push_back({integer(high * row_step + wide), integer(north * row_step + east)});
      }
    }
  }
  return constant_table(program, "box", {"span", "step"}, rows);
}

/// Where a `CASE WHEN test THEN column END` can make `value` NULL, moves the test to `tests`.
ExprPtr without_guards(const ExprPtr& value, Exprs& tests) {
  const Exprs& args = value->args;
  if (value->op == Op::Case && args.size() == 2 && without_casts(args[1])->op == Op::Column) {
    if (!contains(tests, args[0])) tests.push_back(args[0]);
    return args[1];
  }
  if (!is_strict(*value)) return value;
  return map_args(value, [&](const ExprPtr& arg) { return without_guards(arg, tests); });
}

/// Makes the part a labelled subquery, and gives the columns of its `items`, which come last.
Exprs add_step(Part& part, const Label& label, const Items& items, const Exprs& tests = {},
               bool is_barrier = false) {
  Program& program = part.block->program;
  const ColumnIds kept = part.used_columns();
  Relation step = *enclose(program, part.relation, kept, items, all_of(tests), is_barrier);
  Query query = *step.query;
  query.label = &label;
  step.query = make(std::move(query));
  step.alias = replace_all(part.name(), "+", "_");
  Exprs columns;
  for (std::size_t i = kept.size(); i < step.columns.size(); ++i)
    columns.push_back(column(program, step.columns[i]));
  part.relation = make(std::move(step));
  return columns;
}

/// Constants are plainer in SQL with few digits.
double rounded_up(double value, int digits) {
  const double scale = std::pow(10, digits - 1 - std::floor(std::log10(value)));
  return std::ceil(value * scale) / scale;
}

}  // namespace

Scalar cell_size(const Scalar& radius) {
  // Small cells repeat more rows, and large ones hold more strangers. Strangers grow with the
  // square of the radius, so a cell is 12 radii at 1 arcsecond, and fewer above.
  return 0.15 * root(radius) + 2.5 * radius;
}

Grid grid_for(double radius) {
  const double wider = rounded_up(padded(radius).value(), 3);
  return {wider, rounded_up(cell_size(wider).value(), 2)};
}

void put_on_map(Side& side, bool understates_rows) {
  const Block& block = *side.part->block;
  Exprs guards = conjuncts(is_on_the_sky(side.place).expr());
  ExprPtr east = east_of(side.place).expr();
  // A cell that is computed before its row is tested must be NULL, and not an error.
  if (!block.target.filters_first) east = choose(all_of(guards), east);
  Items items = {{east, "east"}};
  if (side.reach) {
    const ExprPtr plain = without_guards(side.reach, guards);
    items.push_back({block.target.filters_first ? plain : side.reach, "reach"});
  }
  Exprs tests = take_own_filters(*side.part);
  std::erase_if(tests, [&](const ExprPtr& test) { return contains(guards, test); });
  // PostgreSQL guesses that one row in 200 lies in a range for which it has no statistics, and
  // joins what it takes for single rows by a nested loop. It expects most values not to be NULL.
  tests.push_back(block.target.overestimates_joins ? hidden_from_planner(all_of(guards))
                                                   : all_of(guards));
  if (understates_rows) tests.push_back(between(magnitude(Scalar(side.place.lat)).expr(), 0, 90));
  const Label& label = understates_rows ? understated_places
                       : side.reach     ? places_with_reach
                                        : places;
  const Exprs columns = add_step(*side.part, label, items, tests);
  side.east = columns.front();
  if (side.reach) side.reach = columns.back();
}

ExprPtr home_cell(const Grid& grid, const Side& side) {
  const Scalar north(side.place.lat);
  if (side.east) return cell_at(grid, Scalar(side.east), north);
  return choose(is_on_the_sky(side.place).expr(), cell_at(grid, east_of(side.place), north));
}

ColumnId spread_over_cells(const Grid& grid, const Side& side) {
  Part& part = *side.part;
  Program& program = part.block->program;
  const bool hashes = part.block->target.hash_joins;
  const Scalar east(side.east);
  const Scalar north(side.place.lat);
  // Behind a barrier, these are computed once; but an engine without hash joins would store them.
  const Exprs corners = add_step(part, boxes,
                                 {{cell_at(grid, east - grid.radius, north - grid.radius), "first"},
                                  {cell_at(grid, east + grid.radius, north + grid.radius), "last"}},
                                 {}, hashes);

  const RelationPtr box = steps_in_boxes(program);
  part.relation =
      driven_join(part.relation, box,
                  compare(Op::Equal, column(program, box->columns[0]), corners[1] - corners[0]));
  ExprPtr cell = corners[0] + column(program, box->columns[1]);
  if (!hashes) {
    // On disk, MariaDB searches an index twice as fast if its key cannot be NULL. SQLite makes no
    // index unless the key is cast.
    cell = as_integer(function("coalesce", Type::Double, {cast(cell, Type::Double), number(0)}));
  }
  return add_step(part, cells, {{cell, "sky_cell"}}, {}, true).front()->column();
}

bool covers_much_of_the_sky(const DistanceBound& bound) {
  const Scalar radius(bound.radius);
  return radius.is_constant() && padded(radius).value() > widest_radius;
}

}  // namespace adql::sky
