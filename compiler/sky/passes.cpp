#include "compiler/sky/passes.h"

#include <algorithm>
#include <cmath>

namespace adql::sky {
namespace {

/// Class 0 holds the radii of most optical and infrared matches, so that they take one pass.
constexpr double first_class_radius = 3.0 / 3600;
constexpr double class_ratio = 8;

enum ReachColumn : std::uint8_t { row_reach, row_lat, row_side, row_class };
enum ClassColumn : std::uint8_t { class_number, class_reach, class_south, class_north, class_side };
enum PassColumn : std::uint8_t {
  pass_number,
  pass_radius,
  pass_bands,
  pass_class,
  pass_south,
  pass_north,
  pass_owner
};

Scalar class_of(const ExprPtr& reach) {
  const Scalar clamped =
      geometry::least({geometry::greatest({Scalar(reach), first_class_radius}), 180});
  const ExprPtr steps =
      maths("ln", {(clamped / first_class_radius).expr()}) / number(std::log(class_ratio));
  return Scalar(maths("ceiling", {steps}));
}

/// Reading its latitudes along with its reaches costs no join.
bool has_latitudes_at_hand(const Side& side) {
  if (!side.reach) return true;
  ColumnSet needed = free_columns(side.place.lat);
  needed.merge(free_columns(side.reach));
  return std::ranges::any_of(leaves(side.part->relation), [&](const RelationPtr& leaf) {
    return is_within(needed, columns_in(leaf));
  });
}

/// For each class that occurs: its largest reach, its range of latitudes, and the mean of its rows'
/// sides, which is 0 or 1 if one side has them all.
RelationPtr classes_of(Program& program, pool::vector<QueryPtr> reaches) {
  const RelationPtr all = subquery(program, union_all(std::move(reaches)), "reaches");
  const ExprPtr reach = column(program, all->columns[row_reach]);
  const RelationPtr sorted =
      enclose(program, all, all->columns, {{class_of(reach).expr(), "class"}},
              compare(Op::GreaterEqual, reach, number(0)));
  const auto value = [&](ReachColumn index) { return column(program, sorted->columns[index]); };
  return subquery(program,
                  make(Query{.items = {{value(row_class), "class"},
                                       {aggregate("max", Type::Double, {reach}), "reach"},
                                       {aggregate("min", Type::Double, {value(row_lat)}), "south"},
                                       {aggregate("max", Type::Double, {value(row_lat)}), "north"},
                                       {aggregate("avg", Type::Double, {value(row_side)}), "side"}},
                             .from = sorted,
                             .group_by = {value(row_class)}}),
                  "classes");
}

}  // namespace

std::optional<DefinitionId> define_passes(const std::array<Side, 2>& sides) {
  Program& program = sides[1].part->block->program;
  pool::vector<QueryPtr> reaches;
  const bool has_latitudes = std::ranges::all_of(sides, has_latitudes_at_hand);
  for (const Side& side : sides) {
    if (!side.reach) continue;
    std::optional<Query> query =
        read_again(*side.part, {{side.reach, "reach"},
                                {has_latitudes ? side.place.lat : number(0), "lat"},
                                {number(reaches.empty() ? 0 : 1), "side"}});
    if (!query) return std::nullopt;
    reaches.push_back(make(std::move(*query)));
  }
  const auto shares = static_cast<double>(reaches.size());
  Query passes{.from = classes_of(program, std::move(reaches))};
  const RelationPtr classes = passes.from;
  const auto value = [&](ClassColumn index) {
    return Scalar(column(program, classes->columns[index]));
  };
  const Scalar its_class = value(class_number);
  const Scalar radius = padded(shares * geometry::least({value(class_reach), 180}));
  const Scalar margin = has_latitudes ? radius : 90;
  Scalar owner = 0;
  if (shares == 2) {
    // A pass belongs to the side whose row has the greater class, or in a tie to the first.
    const RelationPtr owners = numbers_table(program, {number(0), number(1)}, "owner");
    owner = Scalar(column(program, owners->columns[0]));
    passes.from = join(JoinKind::Inner, passes.from, owners);
    const Truth has_rows = its_class <= 0 || magnitude(owner - value(class_side)) < 1;
    passes.where = (owner <= its_class && has_rows).expr();
  }
  passes.items = {{(its_class * shares + owner).expr(), "sky_pass"},
                  {radius.expr(), "sky_radius"},
                  {bands_for(radius).expr(), "sky_bands"},
                  {its_class.expr(), "sky_class"},
                  {(value(class_south) - margin).expr(), "sky_south"},
                  {(value(class_north) + margin).expr(), "sky_north"}};
  if (shares == 2) passes.items.push_back({owner.expr(), "sky_owner"});
  passes.is_barrier = true;
  return program.define("passes", make(std::move(passes)));
}

Grid join_passes(DefinitionId passes, const std::array<Side, 2>& sides, std::size_t which) {
  const Side& side = sides.at(which);
  Program& program = side.part->block->program;
  const RelationPtr table = reference(program, passes, "pass");
  const auto value = [&](PassColumn index) {
    return Scalar(column(program, table->columns[index]));
  };
  ExprPtr takes_part;
  if (side.reach && sides.at(1 - which).reach) {
    const Scalar owner = value(pass_owner);
    const Scalar lowest = value(pass_class) * (which == 0 ? 1 - owner : owner);
    const Scalar highest = which == 0 ? value(pass_class) - owner : value(pass_class);
    takes_part = between(class_of(side.reach).expr(), lowest, highest);
  } else if (side.reach) {
    takes_part = equals(class_of(side.reach), value(pass_class)).expr();
  }
  if (is_within(free_columns(side.place.lat), side.part->columns())) {
    takes_part =
        all_of({between(side.place.lat, value(pass_south), value(pass_north)), takes_part});
  }
  side.part->relation = driven_join(side.part->relation, table, takes_part);
  return {value(pass_radius), value(pass_bands), value(pass_number)};
}

}  // namespace adql::sky
