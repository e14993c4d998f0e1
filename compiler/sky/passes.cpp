#include "compiler/sky/passes.h"

namespace adql::sky {
namespace {

enum ReachColumn : std::uint8_t { row_reach, row_side };
enum ClassColumn : std::uint8_t { class_number, class_radius, class_side };
enum PassColumn : std::uint8_t { pass_class, pass_radius, pass_size, pass_origin, pass_owner };

constexpr Label classes_label{
    "classes",
    "Reach in classes: 0 to 3.24 arcsec, then each ten times wider. Side 0 is the left."};
constexpr Label passes_label{
    "", "A grid for each class and side that has it. The origin keeps grids apart."};

/// Class 0 ends at 3.24 arcseconds, so most optical and infrared matches take one pass. Unlike
/// LEAST, the arc tangent caps huge reaches and yet leaves a NULL out of every class.
Scalar class_of(const ExprPtr& reach) {
  const Scalar capped(maths("atan", {(Scalar(reach) / 100).expr()}));
  return whole_part(Scalar(maths("log10", {(capped * 1e6 + 1).expr()})));
}

/// For each class that occurs: a radius for its pairs, and the mean of its rows' sides, which is 0
/// or 1 if one side has them all.
RelationPtr classes_of(Program& program, pool::vector<QueryPtr> reaches) {
  const auto shares = static_cast<double>(reaches.size());
  const RelationPtr all = subquery(program, union_all(std::move(reaches)), "reaches");
  const ExprPtr reach = column(program, all->columns[row_reach]);
  const Scalar longest(aggregate("max", Type::Double, {reach}));
  Query classes{.items = {{class_of(reach).expr(), "class"},
                          {padded(shares * geometry::least({longest, 180})).expr(), "radius"}},
                .from = all,
                .group_by = {class_of(reach).expr()},
                .label = &classes_label};
  if (shares == 2) {
    const ExprPtr side = column(program, all->columns[row_side]);
    classes.items.push_back({aggregate("avg", Type::Double, {side}), "side"});
  }
  return subquery(program, make(std::move(classes)), "reach");
}

}  // namespace

std::optional<DefinitionId> define_passes(const std::array<Side, 2>& sides) {
  Program& program = sides[1].part->block->program;
  const bool both = sides[0].reach && sides[1].reach;
  pool::vector<QueryPtr> reaches;
  for (const Side& side : sides) {
    if (!side.reach) continue;
    Items items = {{side.reach, "reach"}};
    if (both) items.push_back({number(reaches.empty() ? 0 : 1), "side"});
    std::optional<Query> query = read_again(*side.part, items);
    if (!query) return std::nullopt;
    reaches.push_back(make(std::move(*query)));
  }
  const RelationPtr classes = classes_of(program, std::move(reaches));
  const auto value = [&](ClassColumn index) {
    return Scalar(column(program, classes->columns[index]));
  };
  const Scalar its_class = value(class_number);
  Query passes{.from = classes, .is_barrier = true, .label = &passes_label};
  Scalar owner = 0;
  if (both) {
    // A pass belongs to the side whose row has the greater class, or in a tie to the first.
    const RelationPtr owners =
        constant_table(program, "owner", {"side"}, {{number(0)}, {number(1)}});
    owner = Scalar(column(program, owners->columns[0]));
    passes.from = join(JoinKind::Inner, classes, owners,
                       (owner <= its_class && magnitude(owner - value(class_side)) < 1).expr());
  }
  passes.items = {{its_class.expr(), "sky_class"},
                  {value(class_radius).expr(), "sky_radius"},
                  {cell_size(value(class_radius)).expr(), "sky_size"},
                  {((its_class * 2 + owner) * cells_in_a_grid).expr(), "sky_origin"}};
  if (both) passes.items.push_back({owner.expr(), "sky_owner"});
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
  side.part->relation = driven_join(side.part->relation, table, takes_part);
  return {value(pass_radius), value(pass_size), value(pass_origin)};
}

}  // namespace adql::sky
