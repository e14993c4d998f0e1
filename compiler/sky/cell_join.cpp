#include "compiler/sky/cell_join.h"

#include <fmt/core.h>

#include <algorithm>

#include "compiler/sky/passes.h"
#include "compiler/sky/reach.h"

namespace adql::sky {
namespace {

/// The driving side and what it finds, and their radius unless they have reaches.
struct CellJoin {
  std::array<Side, 2> sides;
  double radius = 0;
  DrivingSide kind = DrivingSide::Repeatable;
  /// The engine will neither hash nor index a subquery here, so it needs a table.
  bool needs_table = false;

  bool has_reaches() const { return sides[0].reach || sides[1].reach; }
};

/// The distinct places and reaches of one side. They can be repeated and wrapped where the side
/// itself cannot, and then be joined back to it by their values.
struct StandIn {
  Part part;
  Side side;
  ExprPtr link;
};

ExprPtr plan_cell_join(const CellJoin& join);

/// Columns are in the link too where they can be, as some engines index nothing else.
bool make_stand_in(StandIn& stand_in, const Side& side, Block& block) {
  Exprs values = {side.place.lon, side.place.lat};
  if (side.reach) values.push_back(side.reach);
  ColumnSet plain = strict_columns(side.place.lon);
  plain.merge(strict_columns(side.place.lat));
  for (const ColumnId id : plain) {
    const ExprPtr value = column(block.program, id);
    if (std::ranges::none_of(values, [&](const ExprPtr& known) { return equal(known, value); }))
      values.push_back(value);
  }
  Items items;
  for (const ExprPtr& value : values)
    items.push_back({value, fmt::format("sky_key{}", items.size() + 1)});
  std::optional<Query> query = read_again(*side.part, items);
  if (!query) return false;
  query->distinct = true;
  const RelationPtr places = subquery(block.program, make(std::move(*query)), "places");
  const auto key = [&](std::size_t index) { return column(block.program, places->columns[index]); };
  Exprs links;
  for (std::size_t i = 0; i < values.size(); ++i)
    links.push_back(compare(Op::Equal, key(i), values[i]));
  block.used.insert(places->columns.begin(), places->columns.end());
  stand_in.part = {&block, places, {}, side.part->rows};
  stand_in.side = {&stand_in.part, {key(0), key(1)}, side.reach ? key(2) : nullptr};
  stand_in.link = all_of(links);
  return true;
}

/// MariaDB makes an index for a subquery but not for a table.
RelationPtr as_indexable(Program& program, const RelationPtr& leaf) {
  if (leaf->query && leaf->query->set_op == SetOp::None && !leaf->lateral) {
    Query query = *leaf->query;
    query.is_barrier = true;
    return with_query(leaf, make(std::move(query)));
  }
  if (!leaf->table || !leaf->table->columns.empty()) return leaf;
  Relation table = *leaf;
  table.columns = {program.add_column({.wildcard = true})};
  Query query = select_columns(program, make(table), table.columns);
  query.is_barrier = true;
  ColumnIds columns = leaf->columns;
  if (std::ranges::none_of(columns, [&](ColumnId id) { return program.info(id).wildcard; }))
    columns.push_back(table.columns[0]);
  std::stable_partition(columns.begin(), columns.end(),
                        [&](ColumnId id) { return program.info(id).wildcard; });
  return make(Relation{.kind = Relation::Kind::Subquery,
                       .alias = leaf->alias.empty() ? leaf->table->name : leaf->alias,
                       .columns = std::move(columns),
                       .query = make(std::move(query))});
}

/// Readies a subquery to be searched by `key`. MySQL makes one index of all the columns that are
/// tested, in their order, and can use it only if the key comes first.
RelationPtr keyed(const CellJoin& join, const RelationPtr& subquery, const ColumnIds& key) {
  Relation relation = *subquery;
  Query query = *subquery->query;
  for (auto id = key.rbegin(); id != key.rend(); ++id) {
    const auto at = std::ranges::find(relation.columns, *id) - relation.columns.begin();
    std::rotate(relation.columns.begin(), relation.columns.begin() + at,
                relation.columns.begin() + at + 1);
    std::rotate(query.items.begin(), query.items.begin() + at, query.items.begin() + at + 1);
  }
  relation.query = make(std::move(query));
  RelationPtr result = make(std::move(relation));
  return join.needs_table ? stored_table(join.sides[1].part->block->program, result, key) : result;
}

/// With no schema, a subquery that passes on `b.*` would add its cell to the result.
ExprPtr find_through_stand_in(CellJoin join) {
  Part& found = *join.sides[1].part;
  Block& block = *found.block;
  StandIn stand_in;
  if (!make_stand_in(stand_in, join.sides[1], block)) return nullptr;
  join.sides[1] = stand_in.side;
  ExprPtr condition = plan_cell_join(join);
  if (!condition) return nullptr;
  RelationPtr rows = found.relation;
  if (!block.target.hash_joins) {
    rows =
        rewrite(rows, [&](const RelationPtr& leaf) { return as_indexable(block.program, leaf); });
  }
  found.relation = driven_join(stand_in.part.relation, rows, stand_in.link);
  return condition;
}

/// A driving side that must stay one row cannot be repeated for each pass, so its stand-in finds
/// the pairs.
ExprPtr drive_through_stand_in(const CellJoin& join) {
  Part& found = *join.sides[1].part;
  Block& block = *found.block;
  StandIn stand_in;
  if (!make_stand_in(stand_in, join.sides[0], block)) return nullptr;
  const ColumnIds key = stand_in.part.relation->columns;
  CellJoin pairs{{stand_in.side, join.sides[1]}};
  if (stand_in.part.rows < found.rows) std::swap(pairs.sides[0], pairs.sides[1]);
  const ExprPtr condition = plan_cell_join(pairs);
  if (!condition) return nullptr;

  Scalar radius = 0;
  for (const Side& side : pairs.sides) radius = side.reach ? radius + Scalar(side.reach) : radius;
  const Place& here = stand_in.side.place;
  const Place& there = join.sides[1].place;
  const Scalar separation(
      function("separation", Type::Double, {here.lon, here.lat, there.lon, there.lat}));
  found.relation = driven_join(pairs.sides[0].part->relation, pairs.sides[1].part->relation,
                               all_of({condition, (separation <= padded(radius)).expr()}));
  enclose_part(found, {}, true);
  found.relation = keyed(join, found.relation, {key[0], key[1]});
  return stand_in.link;
}

ExprPtr plan_cell_join(const CellJoin& join) {
  Part& found = *join.sides[1].part;
  if (!can_enclose(found)) return find_through_stand_in(join);
  if (join.has_reaches() && join.kind == DrivingSide::Fixed) return drive_through_stand_in(join);

  const Scalar radius = padded(join.radius);
  std::array<Grid, 2> grids;
  grids.fill({radius, bands_for(radius)});
  if (join.has_reaches()) {
    const std::optional<DefinitionId> passes = define_passes(join.sides);
    if (!passes) return nullptr;
    grids = {join_passes(*passes, join.sides, 0), join_passes(*passes, join.sides, 1)};
  }
  const Place& here = join.sides[0].place;
  const Place& there = join.sides[1].place;
  Program& program = found.block->program;
  const ColumnId cell = spread_over_cells(found, grids[1], there);
  found.relation = keyed(join, found.relation, {cell});
  return all_of({compare(Op::Equal, column(program, cell), home_cell(grids[0], here)),
                 (magnitude(Scalar(here.lat) - Scalar(there.lat)) <= grids[0].radius).expr()});
}

}  // namespace

ExprPtr join_by_cells(Part& driving, Part& found, const DistanceBound& bound, DrivingSide kind) {
  Block& block = *found.block;
  CellJoin join{.sides = {Side{&driving, bound.first}, Side{&found, bound.second}},
                .kind = kind,
                .needs_table = block.runs_per_row && (driving.block != &block || driving.is_tied)};
  std::string size = "sized for each class of radius";
  if (const Scalar radius(bound.radius); radius.is_constant()) {
    join.radius = radius.value();
    size = fmt::format("of {:.3g} degrees", 90 / bands_for(padded(radius)).value());
  } else {
    const std::optional<Reaches> reaches = split_radius(bound.radius, driving, found);
    if (!reaches) return nullptr;
    join.sides[0].reach = reaches->first;
    join.sides[1].reach = reaches->second;
  }
  const std::string explanation =
      fmt::format("{} finds {} through cells {}{}", driving.name(), found.name(), size,
                  join.needs_table ? ", in a temporary table" : "");
  ExprPtr condition = plan_cell_join(join);
  if (condition) block.context.explain("cell-join", explanation);
  return condition;
}

}  // namespace adql::sky
