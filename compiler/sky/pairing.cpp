#include "compiler/sky/pairing.h"

#include <fmt/core.h>

#include <algorithm>

#include "compiler/sky/cell_join.h"
#include "compiler/sky/cells.h"
#include "compiler/sky/kernels.h"
#include "compiler/sky/probes.h"
#include "compiler/sky/sky.h"

namespace adql::sky {
namespace {

/// The conditions set a whole unique key of the part equal to values from elsewhere.
bool is_found_by_key(const Part& part, const Exprs& conditions) {
  if (!part.relation->table) return false;
  const ColumnSet own = part.columns();
  std::set<std::string> fixed;
  for (const ExprPtr& condition : conditions) {
    for (std::size_t at = 0; condition->op == Op::Equal && at < 2; ++at) {
      const ColumnId id = without_casts(condition->args[at])->column();
      if (own.contains(id) && !overlap(free_columns(condition->args[1 - at]), own))
        fixed.insert(part.block->program.info(id).column.name);
    }
  }
  return std::ranges::any_of(part.relation->table->indexes, [&](const Index& index) {
    return (index.unique || index.primary) && !index.columns.empty() &&
           std::ranges::all_of(index.columns,
                               [&](const std::string& name) { return fixed.contains(name); });
  });
}

/// Reading both tables once beats so many probes.
bool cells_are_better(const Part& driving, const Part& found, const Probe& found_by) {
  const Block& block = *found.block;
  if (driving.block != &block || driving.rows < many_rows ||
      block.context.options.spatial == Spatial::Q3c ||
      block.context.options.spatial == Spatial::PgSphere) {
    return false;
  }
  const auto rows = static_cast<double>(found.relation->table->row_count.value_or(0));
  // MySQL joins on the zone alone, so each probe reads a whole zone.
  const bool reads_zones = found_by.steps && !block.target.hash_joins;
  constexpr double entries_per_cell_row = 20;
  if (reads_zones &&
      driving.rows * rows / (180 * zones_per_degree) > entries_per_cell_row * (driving.rows + rows))
    return true;
  return rows > 0 && driving.rows > 10 * rows;
}

/// Probes in the index's own order find its pages in the cache, and run twice as fast.
void sort_for_probing(Part& driving, const Place& place, const SkyIndex& index) {
  const Block& block = *driving.block;
  const std::optional<IndexedTable> own = find_index(block, driving.relation, place);
  if (driving.rows < many_rows || block.is_limited || !block.target.expression_indexes ||
      driving.is_tied || (own && !own->assumed) || !can_enclose(driving) ||
      !is_within(place.columns(), driving.columns())) {
    return;
  }
  enclose_part(driving, {}, true);
  Query sorted = *driving.relation->query;
  sorted.order_by = {{index_order(index, place)}};
  driving.relation = with_query(driving.relation, make(std::move(sorted)));
}

/// An engine that sees `a.band = b.band` may join on that and leave the sky index unused.
void hide_equalities(Exprs& conditions, const Part& found) {
  const ColumnSet own = found.columns();
  for (ExprPtr& condition : conditions) {
    const ColumnSet columns = free_columns(condition);
    if (condition->op == Op::Equal && overlap(columns, own) && !is_within(columns, own)) {
      condition = hidden_from_planner(condition);
    }
  }
}

/// The last resort is an index that the metadata does not show.
ExprPtr join_by_index(Part& driving, Part& found, const std::vector<DistanceBound>& bounds,
                      bool last_resort) {
  Block& block = *found.block;
  for (const DistanceBound& bound : bounds) {
    const std::optional<IndexedTable> indexed = find_index(block, found.relation, bound.second);
    if (!indexed || (indexed->assumed && !last_resort) ||
        overlap(free_columns(bound.radius), found.columns()))
      continue;
    const std::optional<Probe> found_by = probe(block, *indexed, bound.first, bound.radius);
    if (!found_by || cells_are_better(driving, found, *found_by)) continue;
    block.context.explain("index-join", fmt::format("{} finds {} through its {}", driving.name(),
                                                    found.name(), name_of(indexed->index)));
    if (driving.block == &block) sort_for_probing(driving, bound.first, indexed->index);
    if (found_by->steps) found.relation = driven_join(found_by->steps, found.relation, nullptr);
    const Scalar gap = magnitude(Scalar(bound.first.lat) - Scalar(bound.second.lat));
    return all_of({found_by->condition, (gap <= padded(Scalar(bound.radius))).expr()});
  }
  return nullptr;
}

ExprPtr join_by_any_cells(Part& driving, Part& found, const std::vector<DistanceBound>& bounds,
                          DrivingSide kind) {
  for (const DistanceBound& bound : bounds) {
    if (covers_much_of_the_sky(bound)) continue;
    if (ExprPtr condition = join_by_cells(driving, found, bound, kind)) return condition;
  }
  return nullptr;
}

/// The driving side stays as it is, and so does which side drives.
ExprPtr pair_with_fixed(Part& driving, Part& found, const std::vector<DistanceBound>& bounds,
                        Exprs& conditions) {
  for (const DistanceBound& bound : bounds) {
    if (look_up_by_kernel(driving, found, bound)) return truth(true);
  }
  ExprPtr condition = join_by_index(driving, found, bounds, true);
  if (!condition) return join_by_any_cells(driving, found, bounds, DrivingSide::Fixed);
  hide_equalities(conditions, found);
  return condition;
}

ExprPtr pair_either_way(Part& left, Part& right, Exprs& conditions) {
  const auto turn_if = [&](bool wanted) {
    if (wanted) std::swap(left, right);
  };
  // The larger side's index saves the most.
  turn_if(left.rows > right.rows);
  for (const bool last_resort : {false, true}) {
    for (int turns = 0; turns < 2; ++turns, turn_if(true)) {
      if (ExprPtr condition =
              join_by_index(left, right, bounds_onto(conditions, left, right), last_resort)) {
        hide_equalities(conditions, right);
        return condition;
      }
    }
  }
  // The smaller side is the one to spread over cells and store. What is joined already stays in
  // place.
  const auto cost = [](const Part& part) {
    return part.rows * (can_enclose(part) ? 1 : 100) * (part.relation->left ? 4 : 1);
  };
  turn_if(cost(right) > cost(left));
  for (int turns = 0; turns < 2; ++turns, turn_if(true)) {
    if (ExprPtr condition = join_by_any_cells(left, right, bounds_onto(conditions, left, right),
                                              DrivingSide::Repeatable))
      return condition;
  }
  return nullptr;
}

void warn_of_all_pairs(const Block& block, const ColumnSet& found,
                       const std::function<bool(const ColumnSet&)>& is_other,
                       const Exprs& conditions) {
  const auto spans = [&](const ColumnSet& columns) {
    return overlap(columns, found) && is_other(columns);
  };
  const auto call = std::ranges::find_if(block.sky_calls, [&](const ExprPtr& expr) {
    const Exprs& args = expr->args;
    return spans(DistanceBound{{args[0], args[1]}, {args[2], args[3]}, number(0)}.columns());
  });
  if (call == block.sky_calls.end()) return;
  std::vector<DistanceBound> bounds = bounds_in(conditions);
  std::erase_if(bounds, [&](const DistanceBound& bound) { return !spans(bound.columns()); });
  if (std::ranges::any_of(bounds, covers_much_of_the_sky)) {
    return block.context.explain(
        "all-pairs", "the radius takes in so much of the sky that no search would help");
  }
  block.context.diagnostics.warning(
      "all-pairs"_code, (*call)->range,
      bounds.empty() ? "this distance has no upper bound, so every pair of rows is tried"
                     : "this bound cannot narrow the search, so every pair of rows is tried",
      "add a condition such as DISTANCE(...) < 0.001, with AND");
}

/// The part of an enclosing query that has all these columns.
Part* outer_part(const Block& block, const ColumnSet& columns) {
  for (const Block* outer = block.outer; outer != nullptr; outer = outer->outer) {
    for (Part* part : outer->in_scope) {
      if (is_within(columns, part->columns())) return part;
    }
  }
  return nullptr;
}

ColumnSet outer_columns(const Block& block, ColumnSet columns) {
  std::erase_if(columns, [&](ColumnId id) { return block.provided.contains(id); });
  return columns;
}

}  // namespace

bool has_equality(const Exprs& conditions, const ColumnSet& a, const ColumnSet& b) {
  return std::ranges::any_of(conditions, [&](const ExprPtr& condition) {
    if (condition->op != Op::Equal) return false;
    const ColumnSet left = free_columns(condition->args[0]);
    const ColumnSet right = free_columns(condition->args[1]);
    const auto only = [](const ColumnSet& columns, const ColumnSet& side) {
      return !columns.empty() && is_within(columns, side);
    };
    return (only(left, a) && only(right, b)) || (only(left, b) && only(right, a));
  });
}

ExprPtr pair_inner(Part& left, Part& right, Exprs& conditions) {
  if (is_found_by_key(left, conditions) || is_found_by_key(right, conditions)) return nullptr;
  if (right.is_tied && !left.is_tied) std::swap(left, right);
  if (left.is_tied) return pair_outer(left, right, conditions);
  const bool bounded = !bounds_onto(conditions, left, right).empty() ||
                       !bounds_onto(conditions, right, left).empty();
  ExprPtr condition = bounded ? pair_either_way(left, right, conditions) : nullptr;
  if (!condition) check_paired(left, right, conditions);
  return condition;
}

ExprPtr pair_outer(Part& kept, Part& optional, Exprs& conditions) {
  if (is_found_by_key(optional, conditions)) return nullptr;
  ExprPtr condition =
      optional.is_tied
          ? nullptr
          : pair_with_fixed(kept, optional, bounds_onto(conditions, kept, optional), conditions);
  if (!condition) check_paired(kept, optional, conditions);
  return condition;
}

void tie_to_outer_row(Part& part) {
  Block& block = *part.block;
  if (block.outer == nullptr || part.is_tied || is_found_by_key(part, part.filters)) return;
  for (const DistanceBound& bound : bounds_in(part.filters)) {
    const std::optional<DistanceBound> turned = oriented(bound, part.columns());
    if (!turned || overlap(turned->first.columns(), block.provided)) continue;
    Part nowhere;
    Part* driving = outer_part(block, outer_columns(block, turned->columns()));
    if (const ExprPtr condition = pair_with_fixed(driving != nullptr ? *driving : nowhere, part,
                                                  {*turned}, part.filters)) {
      block.used.merge(free_columns(condition));
      const Exprs added = conjuncts(condition);
      part.filters.insert(part.filters.begin(), added.begin(), added.end());
      part.is_tied = true;
      return;
    }
  }
}

void check_tied(const Part& whole) {
  const Block& block = *whole.block;
  const ColumnSet outer = outer_columns(block, block.used);
  if (block.outer == nullptr || whole.is_tied || whole.rows <= 1 ||
      has_equality(whole.filters, block.provided, outer))
    return;
  warn_of_all_pairs(
      block, block.provided, [&](const ColumnSet& columns) { return overlap(columns, outer); },
      whole.filters);
}

void check_paired(const Part& a, const Part& b, const Exprs& conditions) {
  const ColumnSet other = a.columns();
  if (a.rows <= 1 || b.rows <= 1 || (a.is_tied && b.is_tied) ||
      has_equality(conditions, other, b.columns()))
    return;
  warn_of_all_pairs(
      *a.block, b.columns(), [&](const ColumnSet& columns) { return overlap(columns, other); },
      conditions);
}

}  // namespace adql::sky
