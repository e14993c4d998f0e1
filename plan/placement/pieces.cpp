// Filtering one piece, and moving it to another site.

#include <fmt/core.h>

#include "compiler/bound/build.h"
#include "plan/placement/assembly.h"
#include "plan/placement/conditions.h"
#include "plan/placement/matches.h"
#include "plan/placement/placer.h"
#include "plan/writer/adql_writer.h"

namespace adql::planning {

using namespace bound;

Query rows_of(const Program& program, const Piece& piece) {
  Query query = select_columns(program, piece.from, provided_columns(piece.from));
  if (query.items.empty()) query.items.push_back({integer(1), "one"});
  query.where = all_of({all_of(piece.where), all_of(piece.implied)});
  return query;
}

bool Placer::runs(const Piece& piece) const {
  return runs_at(space_, make(rows_of(space_.program, piece)), piece.site);
}

bool Placer::can_move(const Piece& piece) const {
  const auto is_definition = [](const RelationPtr& leaf) {
    return leaf->kind == Relation::Kind::Reference;
  };
  const auto has_shapes = [](const RelationPtr& leaf) {
    return leaf->query && gives_computed_shapes(leaf->query);
  };
  return std::ranges::none_of(leaves(piece.from), has_shapes) &&
         std::ranges::none_of(all_leaves(make(rows_of(space_.program, piece))), is_definition);
}

/// If no site will do, the step is left in the scratch database, whose error the user then sees.
Piece Placer::first_that_runs(const std::vector<Site>& sites, Pending& pending,
                              const Step& step) const {
  for (const Site site : sites) {
    Pending changed = pending;
    Piece piece = step(site, changed);
    if (!runs(piece)) continue;
    pending = std::move(changed);
    return piece;
  }
  return step(space_.scratch, pending);
}

/// Applies the conditions that the piece's site can test with little help from others.
void Placer::absorb(Piece& piece, Exprs& conditions) {
  const bool may_upload =
      space_.options.strategy == Strategy::Auto || space_.options.strategy == Strategy::Chain;
  const auto is_cheap_here = [&](const ExprPtr& condition) {
    RowsBySite rows = rows_read_by({condition});
    rows.erase(piece.site);
    return std::ranges::all_of(rows, [&](const auto& elsewhere) {
      return may_upload && elsewhere.second * 100 < piece.size.rows;
    });
  };
  const auto try_all = [&](const Exprs& lot) {
    Piece filtered = piece;
    for (const ExprPtr& one : lot) filtered.where.push_back(bring(one, piece.site, nullptr));
    if (!runs(filtered)) return false;
    piece = std::move(filtered);
    for (const ExprPtr& one : lot) std::erase(conditions, one);
    return true;
  };

  const ColumnSet columns = columns_in(piece.from);
  Exprs ready = conditions;
  std::erase_if(ready, [&](const ExprPtr& condition) {
    return !can_be_tested_on(condition, columns) || !is_cheap_here(condition);
  });
  if (ready.empty() || try_all(ready) || ready.size() == 1) return;
  for (const ExprPtr& condition : ready) try_all({condition});
}

/// Applies the first pending condition, wherever that takes the piece.
Piece Placer::apply_first(const Piece& piece, Pending& pending) {
  const std::vector<Site> sites = sites_to_try(piece, {pending.conditions.front()});
  return first_that_runs(sites, pending, [&](Site site, Pending& rest) {
    Piece moved = move(piece, site, rest);
    ExprPtr condition = bring(rest.conditions.front(), site, &moved);
    moved.where.push_back(std::move(condition));
    rest.conditions.erase(rest.conditions.begin());
    return moved;
  });
}

/// `columns` gets an id for each of the fragment's items.
Fragment Placer::fragment_of(const Piece& piece, std::vector<ColumnId>& columns) {
  columns = provided_columns(piece.from);
  if (columns.empty()) columns.push_back(space_.program.add_column("one", Type::Integer));
  Fragment fragment{piece.site, make(rows_of(space_.program, piece)), piece.size, true};
  if (!piece.implied.empty()) {
    fragment.steps.emplace_back("partial-match",
                                fmt::format("{} drops what already exceeds the match's limit",
                                            node_label(piece.site->node)));
  }
  return fragment;
}

Piece Placer::move(const Piece& piece, Site site, Pending& pending) {
  if (piece.site == site) return piece;
  Piece moved{piece.from, site, piece.size, {}, {}, piece.seed};
  const bool is_bare = piece.where.empty() && piece.implied.empty();
  if (is_bare && is_input(*piece.from)) return moved;
  if (is_bare && piece.from->query) {
    moved.from = space_.input({piece.site, piece.from->query, piece.size}, piece.from->columns);
    return moved;
  }
  std::vector<ColumnId> columns;
  Fragment fragment = fragment_of(piece, columns);
  carry_sums(space_, fragment, columns, pending);
  moved.from = space_.input(std::move(fragment), columns);
  return moved;
}

}  // namespace adql::planning
