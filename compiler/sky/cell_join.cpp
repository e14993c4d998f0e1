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
  /// The engine would search a subquery slowly or not at all here, so it needs a table.
  bool needs_table = false;

  bool has_reaches() const { return sides[0].reach || sides[1].reach; }
};

constexpr Label positions{"positions",
                          "Each position once. Its rows are joined back to its pairs."};

/// The distinct places and reaches of one side. They can be repeated and wrapped where the side
/// itself cannot, and then be joined back to it by their values.
struct StandIn {
  Part part;
  Side side;
  ExprPtr link;
};

ExprPtr plan_cell_join(CellJoin join);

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
  for (const char* name : {"sky_lon", "sky_lat"}) items.push_back({values[items.size()], name});
  if (side.reach) items.push_back({side.reach, "sky_reach"});
  while (items.size() < values.size()) items.push_back({values[items.size()], "sky_key"});
  std::optional<Query> query = read_again(*side.part, items);
  if (!query) return false;
  query->distinct = true;
  query->label = &positions;
  const RelationPtr places = subquery(block.program, make(std::move(*query)), "distinct");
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

/// The side is one table, which has all that its rows' places and reaches need.
bool stands_alone(const Side& side) {
  const Part& part = *side.part;
  ColumnSet needed = side.place.columns();
  if (side.reach) needed.merge(free_columns(side.reach));
  return !part.relation->left && !part.is_tied && can_enclose(part) &&
         is_within(needed, part.columns());
}

/// A planner that expects far too many pairs spends longer on compiling the join than on running
/// it. But a low guess could make it choose a nested loop for small sides, or for a later join.
bool should_understate_rows(const CellJoin& join) {
  const Block& block = *join.sides[1].part->block;
  return block.target.overestimates_joins && block.is_one_join && !join.needs_table &&
         !join.has_reaches() &&
         std::ranges::all_of(join.sides, [](const Side& s) { return s.part->rows >= many_rows; });
}

ExprPtr plan_cell_join(CellJoin join) {
  Part& found = *join.sides[1].part;
  if (!can_enclose(found)) return find_through_stand_in(join);
  if (join.has_reaches() && join.kind == DrivingSide::Fixed) return drive_through_stand_in(join);

  auto& [here, there] = join.sides;
  const bool understates_rows = should_understate_rows(join);
  if (join.kind == DrivingSide::Repeatable && stands_alone(here) && !found.block->finds_by_name)
    put_on_map(here);
  // Of several tables, the passes may need to read only one again.
  if (stands_alone(there)) put_on_map(there, understates_rows);
  const std::optional<DefinitionId> passes =
      join.has_reaches() ? define_passes(join.sides) : std::nullopt;
  if (join.has_reaches() && !passes) return nullptr;
  if (!there.east) put_on_map(there);

  const auto grid_of = [&](std::size_t side) {
    return passes ? join_passes(*passes, join.sides, side) : grid_for(join.radius);
  };
  const Grid grid = grid_of(0);
  const ColumnId cell = spread_over_cells(grid_of(1), there);
  found.relation = keyed(join, found.relation, {cell});
  const Scalar gap = magnitude(Scalar(here.place.lat) - Scalar(there.place.lat));
  return all_of({compare(Op::Equal, column(found.block->program, cell), home_cell(grid, here)),
                 (gap <= grid.radius).expr()});
}

ExprPtr at_least_zero(const ExprPtr& reach) {
  if (!reach || is_never_negative(reach)) return reach;
  return geometry::greatest({Scalar(reach), 0}).expr();
}

/// MariaDB moves a subquery of over 16 MB to a disk format that it fills and searches slowly.
bool outgrows_subquery(const Part& found) {
  constexpr double rows_in_memory = 150'000;
  return !found.block->target.hash_joins && found.rows > rows_in_memory &&
         std::ranges::count(found.block->context.options.catalog.extensions, "MyISAM") > 0;
}

}  // namespace

ExprPtr join_by_cells(Part& driving, Part& found, const DistanceBound& bound, DrivingSide kind) {
  Block& block = *found.block;
  CellJoin join{
      .sides = {Side{&driving, bound.first}, Side{&found, bound.second}},
      .kind = kind,
      .needs_table = outgrows_subquery(found) ||
                     (block.runs_per_row && (driving.block != &block || driving.is_tied))};
  std::string size = "sized for each class of radius";
  if (const Scalar radius(bound.radius); radius.is_constant()) {
    join.radius = radius.value();
    size = fmt::format("of {:.3g} degrees", grid_for(join.radius).size.value());
  } else {
    const std::optional<Reaches> reaches = split_radius(bound.radius, driving, found);
    if (!reaches) return nullptr;
    join.sides[0].reach = at_least_zero(reaches->first);
    join.sides[1].reach = at_least_zero(reaches->second);
  }
  const std::string explanation =
      fmt::format("{} finds {} through cells {}{}", driving.name(), found.name(), size,
                  join.needs_table ? ", in a temporary table" : "");
  ExprPtr condition = plan_cell_join(join);
  if (condition) block.context.explain("cell-join", explanation);
  return condition;
}

}  // namespace adql::sky
