#include "compiler/sky/cells.h"

namespace adql::sky {
namespace {

constexpr double columns_per_band = 3;
constexpr double most_passes = 16;
/// A circle's half-width in columns is at most this many times its radius in bands. The worst case
/// is beside the cap, where with bands of 2.5 radii it is asin(0.4 / 0.5) of 120 degrees.
constexpr double width_to_height = 1.2;
constexpr double fewest_radii_per_band = 2.5;

Scalar band_of(const Grid& grid, const Scalar& lat) {
  return whole_part(lat * (grid.bands / 90) + 0.5);
}

/// Here and below the deepest operand comes first, where it asks least of SQLite's small parser
/// stack.
Scalar columns_in_band(const Grid& grid, const Scalar& band) {
  return geometry::greatest(
      {magnitude(band) * -columns_per_band + columns_per_band * grid.bands, 1});
}

/// Adding a turn keeps a tiny negative longitude from rounding to a fraction of 1.
Scalar column_of(const Scalar& turns, const Scalar& columns) {
  const Scalar shifted = turns + 1;
  return whole_part(columns * (shifted - whole_part(shifted)));
}

/// Engines sort and hash integers faster than doubles.
ExprPtr cell_number(const Grid& grid, const Scalar& band, const Scalar& column) {
  Scalar cell = column + band * (columns_per_band * grid.bands);
  if (grid.pass) cell = cell * most_passes + *grid.pass;
  return make(Expr{.op = Op::Cast, .type = Type::BigInt, .args = {cell.expr()}, .in_domain = true});
}

/// Joins -1 and 1 to `rows`, and gives that column.
Scalar add_sides(Program& program, RelationPtr& rows, const std::string& name) {
  const RelationPtr sides = numbers_table(program, {number(-1), number(1)}, name);
  rows = driven_join(rows, sides, nullptr);
  return Scalar(column(program, sides->columns[0]));
}

Scalar to_side(const Scalar& middle, const Scalar& side, const Scalar& distance) {
  return side.is(-1) ? middle - distance : middle + side * distance;
}

/// Keeps side 1 only where it gives something other than side -1 does.
template <typename Function>
ExprPtr is_new(const Scalar& side, const Function& on_side) {
  return any_of({(side < 0).expr(), compare(Op::NotEqual, on_side(-1).expr(), on_side(1).expr())});
}

}  // namespace

Scalar bands_for(const Scalar& radius) {
  // Small cells repeat more rows, and large ones hold more strangers. Strangers grow with the
  // square of the radius, so a band is 24 radii at 1 arcsecond, and fewer above.
  const Scalar height = geometry::greatest({0.4 * root(radius), fewest_radii_per_band * radius});
  // A whole number of bands in a degree makes for plainer SQL.
  return height.is_constant() && height.value() < 0.1 ? 90 * whole_part(1 / height)
                                                      : whole_part(90 / height);
}

ExprPtr home_cell(const Grid& grid, const Place& place) {
  const Scalar band = band_of(grid, Scalar(place.lat));
  const Scalar column = column_of(Scalar(place.lon) / 360, columns_in_band(grid, band));
  return choose(is_on_the_sky(place).expr(), cell_number(grid, band, column));
}

ColumnId spread_over_cells(Part& part, const Grid& grid, const Place& place) {
  Program& program = part.block->program;
  const ColumnIds kept = part.used_columns();
  const std::string alias = part.relation->alias.empty() ? part.name() : part.relation->alias;

  RelationPtr rows = part.relation;
  const Scalar up = add_sides(program, rows, "up");
  const auto band_on = [&](const Scalar& side) {
    return band_of(grid, to_side(Scalar(place.lat), side, grid.radius));
  };
  Exprs tests = take_own_filters(part);
  tests.insert(tests.end(), {is_on_the_sky(place).expr(), is_new(up, band_on)});
  ColumnIds carried = kept;
  for (const Scalar& value : {grid.radius, grid.bands, grid.pass.value_or(0)}) {
    if (!value.is_constant()) carried.push_back(value.expr()->column());
  }
  // Behind a barrier, these items are computed once; but an engine without hash joins would store
  // them.
  rows = enclose(program, rows, carried,
                 {{band_on(up).expr(), "sky_band"},
                  {columns_in_band(grid, band_on(up)).expr(), "sky_columns"},
                  {(Scalar(place.lon) / 360).expr(), "sky_turns"}},
                 all_of(tests), part.block->target.hash_joins);
  const auto item = [&](std::size_t index) {
    return Scalar(column(program, rows->columns[carried.size() + index]));
  };
  const Scalar band = item(0);
  const Scalar columns = item(1);
  const Scalar turns = item(2);

  const Scalar across = add_sides(program, rows, "side");
  const Scalar half_width = grid.radius * grid.bands * (width_to_height / 90);
  const auto column_on = [&](const Scalar& side) {
    return column_of(to_side(turns, side, half_width / columns), columns);
  };
  Relation spread =
      *enclose(program, rows, kept, {{cell_number(grid, band, column_on(across)), "sky_cell"}},
               is_new(across, column_on), true);
  spread.alias = alias;
  part.relation = make(std::move(spread));
  return part.relation->columns.back();
}

bool covers_much_of_the_sky(const DistanceBound& bound) {
  const Scalar radius(bound.radius);
  return radius.is_constant() && bands_for(padded(radius)).is(0);
}

}  // namespace adql::sky
