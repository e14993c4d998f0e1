#include "plan/tiles/tiled_blocks.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "compiler/bound/build.h"
#include "compiler/bound/walk.h"
#include "plan/placement/node_program.h"
#include "plan/placement/workspace.h"
#include "plan/tiles/links.h"
#include "plan/tiles/placing.h"
#include "plan/writer/adql_writer.h"

namespace adql::tiles {
namespace {

using bound::ColumnIds;
using bound::ExprPtr;
using bound::Exprs;
using bound::Query;
using bound::QueryPtr;
using bound::RelationPtr;

/// Degrees. An unknown frame passes for both ICRS and FK5, which differ by less than this.
constexpr double frame_slack = 2e-5;

/// The leaves of `query`, with those of the subqueries in its expressions.
std::vector<JoinLeaf> leaves_to_place(const Query& query) {
  std::vector<JoinLeaf> leaves = join_leaves(query.from, bound::conjuncts(query.where));
  const auto add_subquery = [&](const ExprPtr& node) {
    if (!node->query()) return node->has_subquery;
    std::vector<JoinLeaf> inner = leaves_to_place(*node->query());
    if (!node->query()->operands.empty()) inner.push_back({query.from});  // Nothing links it.
    for (JoinLeaf& leaf : inner) leaves.push_back({leaf.relation, false, leaf.conditions});
    return true;
  };
  for (const ExprPtr& expr : bound::expressions_of(query)) bound::visit(expr, add_subquery);
  return leaves;
}

ColumnIds used_of(const RelationPtr& relation, const bound::ColumnSet& used) {
  ColumnIds columns = bound::provided_columns(relation);
  std::erase_if(columns, [&](bound::ColumnId id) { return !used.contains(id); });
  return columns;
}

class BlockCutter {
 public:
  BlockCutter(bound::Program& program, const FindPartitions& partitions,
              std::vector<TiledBlock>& blocks)
      : program_(program), partitions_(partitions), blocks_(blocks) {}

  /// If the whole query is one such join, each tile gives rows of the result itself.
  bool cut_result() {
    const Query& query = *program_.result;
    if (query.distinct || is_grouped(query) || ranks_rows(query) || !query.order_by.empty())
      return false;
    std::optional<TiledBlock> block = tiled(query);
    if (!block) return false;
    block->join.result_columns = program_.result_columns;
    blocks_.push_back(std::move(*block));
    return true;
  }

  QueryPtr cut(const QueryPtr& block) {
    if (!block->from) return block;
    Query inner{.from = block->from};
    Exprs outside;
    // A subquery may be what links the join, as in a drop-out. If it is not linked, it stays out.
    for (const bool takes_subqueries : {true, false}) {
      Exprs inside;
      outside.clear();
      for (const ExprPtr& condition : bound::conjuncts(block->where)) {
        const bool stays_out =
            condition->is_random || (condition->has_subquery && !takes_subqueries);
        (stays_out ? outside : inside).push_back(condition);
      }
      inner.where = bound::all_of(inside);
      Query outer = *block;
      outer.from = nullptr;
      outer.where = bound::all_of(outside);
      outer.from = cut_out(inner, bound::used_columns(outer));
      if (outer.from) return bound::make(std::move(outer));
    }
    const RelationPtr from = cut_parts(block->from, bound::used_columns(*block));
    return from == block->from ? block : bound::with_from(block, from);
  }

 private:
  /// Cuts out the largest joins within a join that is not linked throughout.
  RelationPtr cut_parts(const RelationPtr& from, const bound::ColumnSet& used) {
    if (!from->left) return from;
    bound::Relation join = *from;
    for (RelationPtr* side : {&join.left, &join.right}) {
      const RelationPtr whole = cut_out({.from = *side}, used);
      *side = whole ? whole : cut_parts(*side, used);
    }
    return join.left == from->left && join.right == from->right ? from : bound::make(join);
  }

  /// Gives the table that stands for the rows of `inner`, or null if it cannot be tiled.
  RelationPtr cut_out(Query inner, const bound::ColumnSet& used) {
    ColumnIds columns = used_of(inner.from, used);
    inner.items = bound::select_columns(program_, inner.from, columns).items;
    const bool needs_filler = columns.empty();
    if (needs_filler)
      inner.items.push_back({bound::cast(bound::integer(1), Type::SmallInt), "one"});
    std::optional<TiledBlock> block = tiled(inner);
    if (!block) return nullptr;
    if (needs_filler) columns.push_back(program_.add_column("one", Type::SmallInt));
    RelationPtr table = input_of(columns, fmt::format("adql_tiled_{}", blocks_.size()),
                                 block->inputs[0].table->row_count);
    block->table = table->table;
    block->join.result_columns = table->table->columns;
    blocks_.push_back(std::move(*block));
    return table;
  }

  std::optional<PartitionedTable> partitions_of(const bound::Relation& leaf) const {
    return leaf.table && !planning::is_input(leaf) ? partitions_(*leaf.table) : std::nullopt;
  }

  /// Whether its values can leave an engine and come back with the same type.
  bool can_cross(const bound::Relation& leaf, bound::ColumnId id) const {
    const Column& column = program_.info(id).column;
    if (column.type < Type::Boolean) return column.holds_only_null;
    if (is_geometry(column.type) || column.type == Type::Opaque) return leaf.table != nullptr;
    return column.type != Type::Decimal && column.type != Type::Number;
  }

  std::optional<TiledBlock> tiled(const Query& query) {
    const QueryPtr whole = bound::make(query);
    if (!query.from || whole->is_random || !bound::free_columns(whole).empty()) return std::nullopt;
    const std::vector<JoinLeaf> leaves = leaves_to_place(query);
    bound::ColumnSet used;
    bound::visit_queries(whole, [&](const Query& block) { used.merge(used_columns(block)); });
    bool has_large_table = false;
    for (const JoinLeaf& leaf : leaves) {
      const bound::Relation& relation = *leaf.relation;
      const auto crosses = [&](bound::ColumnId id) { return can_cross(relation, id); };
      if (!bound::free_columns(leaf.relation).empty() ||
          !std::ranges::all_of(used_of(leaf.relation, used), crosses))
        return std::nullopt;
      has_large_table |= partitions_of(relation).value_or(PartitionedTable()).is_large;
    }
    auto placed = has_large_table ? place_leaves(program_, leaves) : std::nullopt;
    if (!placed) return std::nullopt;

    TiledBlock block;
    const bool is_converted = bring_to_one_frame(*placed);
    std::map<RelationPtr, RelationPtr> tables;
    for (const PlacedLeaf& one : *placed) {
      const ColumnIds columns = used_of(one.leaf.relation, used);
      const Table* stored = one.leaf.relation->table.get();
      const RelationPtr table = tables[one.leaf.relation] =
          input_of(columns, fmt::format("adql_input_{}", block.inputs.size()),
                   stored != nullptr ? stored->row_count : std::nullopt);
      BlockInput& input = block.inputs.emplace_back(
          BlockInput{table->table, columns, {}, one.margin, one.leaf.is_required});
      for (const bound::ColumnId id : columns) input.names.push_back(program_.info(id).column.name);
      if (is_converted)
        input.margin =
            input.margin * bound::number(geometry::most_stretch) + bound::number(frame_slack);
      choose_source(one, input);
    }
    const auto replaced = [&](const Query& /*block*/, const RelationPtr& leaf) {
      return tables.contains(leaf) ? tables.at(leaf) : leaf;
    };
    block.join = planning::node_program(program_, {}, without_leaves(whole, replaced));
    return block;
  }

  /// From the top down, since a subquery in FROM is known only until something in it changes.
  static QueryPtr without_leaves(const QueryPtr& query, const planning::LeafRewrite& rule) {
    const RelationPtr from = bound::rewrite(query->from, [&](const RelationPtr& part) {
      return part->left ? part : rule(*query, part);
    });
    return bound::rewrite_block(bound::with_from(query, from), [&](const ExprPtr& node) {
      return node->query() ? bound::with_query(node, without_leaves(node->query(), rule)) : node;
    });
  }

  bool is_aligned(const PlacedLeaf& one) const {
    const std::optional<PartitionedTable> table = partitions_of(*one.leaf.relation);
    return table && is_at_columns(program_, one.spot, *one.leaf.relation, table->position.lon,
                                  table->position.lat);
  }

  /// The frame is that of a partitioned table, if there is one. Gives whether any spot changed.
  bool bring_to_one_frame(std::vector<PlacedLeaf>& placed) const {
    geometry::Frame frame;
    for (const PlacedLeaf& one : placed) {
      if (one.spot.frame.is_known() && (!frame.is_known() || is_aligned(one)))
        frame = one.spot.frame;
    }
    bool is_converted = false;
    for (PlacedLeaf& one : placed) {
      auto& [lon, lat, own] = one.spot;
      if (!own.is_known() || own == frame) continue;
      const geometry::Position converted =
          convert(position_at(geometry::Scalar(lon), geometry::Scalar(lat)), own, frame);
      one.spot = {converted.lon.expr(), converted.lat.expr(), frame};
      is_converted = true;
    }
    return is_converted;
  }

  void choose_source(const PlacedLeaf& one, BlockInput& input) const {
    const RelationPtr& relation = one.leaf.relation;
    if (const auto table = partitions_of(*relation); table && is_aligned(one)) {
      input.partitioned = relation->table;
      input.selection = selection_of(program_, one.leaf, table->position);
      return;
    }
    Exprs filters = one.leaf.conditions;
    std::erase_if(filters, [&](const ExprPtr& condition) {
      return condition->has_subquery ||
             !bound::is_within(bound::free_columns(condition), bound::columns_in(relation));
    });
    Query rows = bound::select_columns(program_, relation, input.columns);
    rows.where = bound::all_of(filters);
    rows.items.push_back({bound::cast(one.spot.lon, Type::Double), "tile_lon"});
    rows.items.push_back({bound::cast(one.spot.lat, Type::Double), "tile_lat"});
    const QueryPtr query = bound::make(std::move(rows));
    input.rows =
        planning::node_program(program_, planning::definitions_for(program_, query), query);
    input.rows.result_columns = input.table->columns;
    input.rows.result_columns.insert(input.rows.result_columns.end(),
                                     {{"tile_lon", Type::Double}, {"tile_lat", Type::Double}});
  }

  /// A temporary table that provides these columns.
  RelationPtr input_of(const ColumnIds& columns, std::string name,
                       std::optional<std::int64_t> rows) const {
    Table table{.archive = std::string(planning::input_archive),
                .name = std::move(name),
                .row_count = rows,
                .temporary = true};
    for (const bound::ColumnId id : columns) {
      Column& column = table.columns.emplace_back(program_.info(id).column);
      column.name = fmt::format("c{}", table.columns.size());
      column.nullable = true;
      column.needs_conversion = column.may_hold_nan = false;
    }
    return bound::make(bound::Relation{
        .alias = "t", .columns = columns, .table = std::make_shared<Table>(std::move(table))});
  }

  bound::Program& program_;
  const FindPartitions& partitions_;
  std::vector<TiledBlock>& blocks_;
};

}  // namespace

TiledQuery cut_into_tiles(bound::Program program, const FindPartitions& partitions) {
  TiledQuery query;
  BlockCutter cutter(program, partitions, query.blocks);
  if (program.definitions.empty() && cutter.cut_result()) return query;
  // A block may read the definitions before it, so each is replaced as soon as it has been cut.
  const auto cut = [&](const QueryPtr& statement) {
    return bound::rewrite_queries(statement, std::bind_front(&BlockCutter::cut, &cutter));
  };
  for (bound::Definition& definition : program.definitions)
    definition.query = cut(definition.query);
  program.result = cut(program.result);
  query.rest = planning::node_program(program, planning::definitions_for(program, program.result),
                                      program.result);
  query.rest.result_columns = program.result_columns;
  return query;
}

}  // namespace adql::tiles
