#include "compiler/sky/passes.h"

#include <cmath>

namespace adql::sky {
namespace {

/// Class 0 holds the radii of most optical and infrared matches, so that they take one pass.
constexpr double first_class_radius = 3.0 / 3600;
constexpr double class_ratio = 8;

enum PassColumn : std::uint8_t { pass_number, pass_radius, pass_bands, pass_class, pass_owner };

Scalar class_of(const ExprPtr& reach) {
  const Scalar clamped =
      geometry::least({geometry::greatest({Scalar(reach), first_class_radius}), 180});
  const ExprPtr steps =
      maths("ln", {(clamped / first_class_radius).expr()}) / number(std::log(class_ratio));
  return Scalar(maths("ceiling", {steps}));
}

/// The classes that occur, and the largest reach in each.
RelationPtr classes_of(Program& program, std::vector<QueryPtr> reaches) {
  const RelationPtr all = subquery(program, union_all(std::move(reaches)), "reaches");
  const ExprPtr reach = column(program, all->columns[0]);
  const RelationPtr sorted =
      enclose(program, all, all->columns, {{class_of(reach).expr(), "class"}},
              compare(Op::GreaterEqual, reach, number(0)));
  const ExprPtr its_class = column(program, sorted->columns[1]);
  return subquery(program,
                  make(Query{.items = {{its_class, "class"},
                                       {aggregate("max", Type::Double, {reach}), "reach"}},
                             .from = sorted,
                             .group_by = {its_class}}),
                  "classes");
}

}  // namespace

std::optional<DefinitionId> define_passes(const std::array<Side, 2>& sides) {
  Program& program = sides[1].part->block->program;
  std::vector<QueryPtr> reaches;
  for (const Side& side : sides) {
    if (!side.reach) continue;
    std::optional<Query> query = read_again(*side.part, {{side.reach, "reach"}});
    if (!query) return std::nullopt;
    reaches.push_back(make(std::move(*query)));
  }
  const auto shares = static_cast<double>(reaches.size());
  Query passes{.from = classes_of(program, std::move(reaches))};
  const Scalar its_class(column(program, passes.from->columns[0]));
  const Scalar radius =
      padded(shares * geometry::least({Scalar(column(program, passes.from->columns[1])), 180}));
  Scalar owner = 0;
  if (shares == 2) {
    // A pass belongs to the side whose row has the greater class, or in a tie to the first.
    const RelationPtr owners = numbers_table(program, {number(0), number(1)}, "owner");
    owner = Scalar(column(program, owners->columns[0]));
    passes.from = join(JoinKind::Inner, passes.from, owners);
    passes.where = (owner <= its_class).expr();
  }
  passes.items = {{(its_class * shares + owner).expr(), "sky_pass"},
                  {radius.expr(), "sky_radius"},
                  {bands_for(radius).expr(), "sky_bands"},
                  {its_class.expr(), "sky_class"}};
  if (shares == 2) passes.items.push_back({owner.expr(), "sky_owner"});
  passes.fenced = true;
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
  return {value(pass_radius), value(pass_bands), value(pass_number)};
}

}  // namespace adql::sky
