#include "plan/placement/placer.h"

#include <limits>

#include "compiler/bound/build.h"
#include "plan/placement/assembly.h"
#include "plan/placement/conditions.h"
#include "plan/placement/sizes.h"
#include "plan/writer/adql_writer.h"

namespace adql::planning {

using namespace bound;

namespace {

bool reads_definitions(const QueryPtr& query) {
  return std::ranges::any_of(all_leaves(query), [](const RelationPtr& leaf) {
    return leaf->kind == Relation::Kind::Reference;
  });
}

}  // namespace

bool gives_computed_shapes(const QueryPtr& query) {
  const auto is_shape = [](const Item& item) { return is_geometry(item.expr->type); };
  if (std::ranges::none_of(items_of(*query), is_shape)) return false;
  bool computed = false;
  visit_queries(query, [&](const Query& block) {
    for (const Item& item : block.items) computed |= is_shape(item) && item.expr->op != Op::Column;
  });
  return computed;
}

Fragment Placer::place(const QueryPtr& query) {
  if (const auto known = placed_.find(query); known != placed_.end()) return known->second;
  return placed_[query] = place_anew(query);
}

Fragment Placer::place_anew(const QueryPtr& query) {
  const Size size = size_of(space_, query);
  const std::set<Site> sites = space_.sites_of(query);
  const Site only = sites.empty() ? space_.scratch : *sites.begin();
  if (sites.size() <= 1 && runs_at(space_, query, only)) return {only, query, size};

  if (query->set_op != SetOp::None) {
    return {space_.scratch, bring_tables(query, space_.scratch, nullptr), size};
  }
  Query head = *query;
  head.from = nullptr;
  head.where = nullptr;
  Pending pending{conjuncts(query->where), make(std::move(head))};
  Exprs none;
  const Piece piece = place_from(query->from, pending, none);
  Fragment fragment = finish(piece, pending.head);
  fragment.size = size;
  return fragment;
}

Fragment Placer::finish(const Piece& piece, const QueryPtr& head) {
  Fragment fragment;
  for (const Site site : sites_to_try(piece, expressions_of(*head))) {
    Pending pending{{}, head};
    const Piece moved = move(site == piece.site ? piece : with_top(piece, *head), site, pending);
    Query query = *map_subqueries(
        pending.head, [&](const QueryPtr& inner) { return bring(inner, site, &moved); });
    query.from = moved.from;
    query.where = all_of(moved.where);
    Fragment attempt{site, make(std::move(query))};
    if (runs_at(space_, attempt.query, site)) return attempt;
    if (site == space_.scratch) fragment = attempt;
  }
  return fragment;
}

/// Where the items must be computed elsewhere, the rows that TOP will drop need not travel.
Piece Placer::with_top(const Piece& piece, const Query& head) {
  const auto stays_here = [](const SortKey& key) {
    return key.expr->has_subquery || key.expr->is_random;
  };
  if (!head.limit || head.distinct || is_grouped(head) ||
      *head.limit > std::numeric_limits<std::int64_t>::max() - head.offset ||
      std::ranges::any_of(head.order_by, stays_here)) {
    return piece;
  }
  std::vector<ColumnId> columns = provided_columns(piece.from);
  const ColumnSet used = used_columns(head);
  std::erase_if(columns, [&](ColumnId id) { return !used.contains(id); });
  const RelationPtr rows = enclose(space_.program, piece.from, columns, {}, all_of(piece.where));
  Query first = *rows->query;
  first.order_by = head.order_by;
  first.limit = *head.limit + head.offset;
  Piece top{with_query(rows, make(std::move(first))), piece.site};
  top.size = size_of(space_, top.from);
  return runs_at(space_, top.from->query, top.site) ? top : piece;
}

QueryPtr Placer::bring(const QueryPtr& query, Site site, const Piece* outer) {
  const std::set<Site> sites = space_.sites_of(query);
  if (sites.empty()) return query;
  const bool is_here = sites.size() == 1 && sites.contains(site);
  if (!free_columns(query).empty() || gives_computed_shapes(query)) {
    return is_here ? query : bring_tables(query, site, outer);
  }
  const Fragment fragment = place(query);
  if (fragment.site == site || reads_definitions(fragment.query)) return fragment.query;
  return space_.read(fragment);
}

/// The block itself runs at `site`, over each of its tables as filtered where that lies.
QueryPtr Placer::bring_tables(const QueryPtr& query, Site site, const Piece* outer) {
  Query block = *query;
  Exprs where = conjuncts(query->where);
  block.from = rewrite(query->from, [&](const RelationPtr& leaf) {
    if (!leaf->table || is_input(*leaf) || space_.site_of(*leaf->table) == site) return leaf;
    Pending pending{conditions_on(*query, leaf)};
    const Piece piece = place_part(leaf, pending.conditions);
    std::erase_if(where, [&](const ExprPtr& one) { return std::ranges::count(piece.where, one); });
    return fetch(piece, site, {outer, conditions_over(*query, leaf)}, pending).from;
  });
  block.where = all_of(where);
  return map_subqueries(make(std::move(block)),
                        [&](const QueryPtr& inner) { return bring(inner, site, outer); });
}

ExprPtr Placer::bring(const ExprPtr& expr, Site site, const Piece* outer) {
  return rewrite(expr, [&](const ExprPtr& node) {
    return node->query ? with_query(node, bring(node->query, site, outer)) : node;
  });
}

Placer::RowsBySite Placer::rows_read_by(const Exprs& exprs) {
  RowsBySite rows;
  const QueryRewrite add = [&](const QueryPtr& query) {
    if (free_columns(query).empty()) {
      const Fragment fragment = place(query);
      rows[fragment.site] += fragment.size.rows;
      return query;
    }
    for (const RelationPtr& leaf : leaves(query->from)) {
      if (!leaf->table || is_input(*leaf)) continue;
      rows[space_.site_of(*leaf->table)] += size_of(space_, leaf).rows;
    }
    return map_subqueries(query, add);
  };
  for (const ExprPtr& expr : exprs) {
    visit(expr, [&](const ExprPtr& node) {
      if (node->query) add(node->query);
      return node->has_subquery;
    });
  }
  return rows;
}

/// Where expressions might be evaluated for the rows of a piece, the cheapest first.
std::vector<Site> Placer::sites_to_try(const Piece& piece, const Exprs& exprs) {
  if (!can_move(piece)) return {space_.scratch};
  RowsBySite rows = rows_read_by(exprs);
  std::vector<Site> sites{piece.site, space_.scratch};
  for (const Archive& archive : space_.federation.archives) {
    if (rows.contains(&archive) && &archive != piece.site) sites.push_back(&archive);
  }
  const Strategy strategy = space_.options.strategy;
  if (strategy == Strategy::Chain) {
    std::stable_partition(sites.begin(), sites.end(),
                          [&](Site site) { return rows.contains(site); });
  } else if (strategy == Strategy::Auto) {
    // What is at a site need not travel, but the result must then come back.
    rows[piece.site] += piece.size.rows;
    rows[space_.scratch] += piece.size.rows;
    std::ranges::stable_sort(sites, std::greater(), [&](Site site) { return rows[site]; });
  } else if (rows.size() > rows.count(piece.site)) {
    std::swap(sites[0], sites[1]);
  }
  return sites;
}

}  // namespace adql::planning
