#include "plan/placement/placer.h"

#include <limits>

#include "compiler/bound/build.h"
#include "dialects/rewrites/reshape.h"
#include "plan/placement/capabilities.h"
#include "plan/placement/cardinality.h"
#include "plan/placement/conditions.h"
#include "plan/placement/filters.h"
#include "plan/placement/joins.h"
#include "plan/placement/semi_join.h"
#include "plan/writer/adql_writer.h"

namespace adql::planning {

using namespace bound;

namespace {

bool reads_definitions(const QueryPtr& query) {
  return std::ranges::any_of(all_leaves(query), [](const RelationPtr& leaf) {
    return leaf->kind == Relation::Kind::Reference;
  });
}

/// Applies TOP before the rows travel to the site that computes the items, if this site can.
PlacedRelation with_top(Workspace& space, const PlacedRelation& placed, const Query& head) {
  const auto stays_here = [](const SortKey& key) {
    return key.expr->has_subquery || key.expr->is_random;
  };
  if (!head.limit || head.distinct || is_grouped(head) || has_windows(head) ||
      *head.limit > std::numeric_limits<std::int64_t>::max() - head.offset ||
      std::ranges::any_of(head.order_by, stays_here)) {
    return placed;
  }
  ColumnIds columns = provided_columns(placed.from);
  const ColumnSet used = used_columns(head);
  std::erase_if(columns, [&](ColumnId id) { return !used.contains(id); });
  Items keys;  // A service may sort only by what is selected.
  for (const SortKey& key : head.order_by) {
    if (is_service(placed.site) && key.expr->op != Op::Column) keys.push_back({key.expr, "key"});
  }
  const RelationPtr rows = enclose(space.program, placed.from, columns, keys, all_of(placed.where));
  Query first = *rows->query;
  first.order_by = head.order_by;
  first.limit = *head.limit + head.offset;
  PlacedRelation top{with_query(rows, make(std::move(first))), placed.site};
  top.size = estimate(space, top.from);
  return runs_at(space, top.from->query, top.site) ? top : placed;
}

/// A SELECT with no FROM and no WHERE.
QueryPtr head_of(Query query) {
  query.from = nullptr;
  query.where = nullptr;
  return make(std::move(query));
}

Fragment place_head(Workspace& space, const PlacedRelation& placed, const QueryPtr& head);

/// Leaves a service only the keys and aggregates of a grouped query, if it takes that much.
std::optional<Fragment> with_groups_at(Workspace& space, const Query& query, Site service) {
  const Query outer = split_grouping(space.program, query);
  if (!runs_at(space, outer.from->query, service)) return std::nullopt;
  Pending pending{conjuncts(outer.where), head_of(outer)};
  const PlacedRelation groups = move_to(space, {outer.from, service, estimate(space, outer.from)},
                                        space.coordinator, pending);
  return place_head(space, apply_pending(space, groups, pending), pending.head);
}

/// Chooses the site that computes a SELECT's items, groups and order from its joined rows.
Fragment place_head(Workspace& space, const PlacedRelation& placed, const QueryPtr& head) {
  const Exprs exprs = expressions_of(*head);
  const bool asks_a_service = reads_another_service(space, exprs, placed.site);
  const auto place_at = [&](Site site) {
    Pending pending{{}, head};
    PlacedRelation moved = move_to(
        space, site == placed.site ? placed : with_top(space, placed, *head), site, pending);
    if (asks_a_service && site == space.coordinator) moved = made_once(space, moved);
    Query query = *map_subqueries(pending.head, [&](const QueryPtr& inner) {
      return ship_inputs(space, inner, site, &moved);
    });
    query.from = moved.from;
    query.where = all_of(moved.where);
    return Fragment{site, make(std::move(query))};
  };
  if (asks_a_service && space.options.strategy == Strategy::Auto) {
    Fragment here = place_at(space.coordinator);
    if (!fetches_from_a_service(space, expressions_of(*here.query))) return here;
  }
  Fragment fragment;
  for (const Site site : sites_to_try(space, placed, exprs)) {
    Fragment attempt = place_at(site);
    if (runs_at(space, attempt.query, site)) return attempt;
    if (site == space.coordinator) fragment = attempt;
    if (site != placed.site || !is_service(site) || !is_grouped(*head)) continue;
    if (auto split = with_groups_at(space, *attempt.query, site)) return *std::move(split);
  }
  return fragment;
}

/// Keeps a whole SELECT at `site`. Its tables that lie elsewhere are filtered there and sent.
QueryPtr with_tables_shipped(Workspace& space, const QueryPtr& query, Site site,
                             const PlacedRelation* outer) {
  Query block = *query;
  Exprs where = conjuncts(query->where);
  block.from = rewrite(query->from, [&](const RelationPtr& leaf) {
    if (!leaf->table || is_input(*leaf) || space.site_of(*leaf->table) == site) return leaf;
    Pending pending{conditions_on(*query, leaf)};
    const PlacedRelation placed = place_part(space, leaf, pending.conditions);
    std::erase_if(where, [&](const ExprPtr& one) { return std::ranges::count(placed.where, one); });
    return fetch(space, placed, site, {outer, conditions_over(*query, leaf)}, pending).from;
  });
  block.where = all_of(where);
  return map_subqueries(make(std::move(block)), [&](const QueryPtr& inner) {
    return ship_inputs(space, inner, site, outer);
  });
}

Fragment place_anew(Workspace& space, const QueryPtr& query) {
  const Cardinality size = estimate(space, query);
  const std::set<Site> sites = space.sites_of(query);
  const Site only = sites.empty() ? space.coordinator : *sites.begin();
  if (sites.size() <= 1 && runs_at(space, query, only)) return {only, query, size};

  if (query->set_op != SetOp::None) {
    return {space.coordinator, with_tables_shipped(space, query, space.coordinator, nullptr), size};
  }
  Pending pending{conjuncts(query->where), head_of(*query)};
  Exprs none;
  const PlacedRelation placed = place_from(space, query->from, pending, none);
  Fragment fragment = place_head(space, placed, pending.head);
  fragment.size = size;
  return fragment;
}

}  // namespace

Fragment place(Workspace& space, const QueryPtr& query) {
  if (const auto known = space.placed.find(query); known != space.placed.end())
    return known->second;
  return space.placed[query] = place_anew(space, query);
}

QueryPtr ship_inputs(Workspace& space, const QueryPtr& query, Site site,
                     const PlacedRelation* outer) {
  const std::set<Site> sites = space.sites_of(query);
  if (sites.empty()) return query;
  const bool is_here = sites.size() == 1 && sites.contains(site);
  if (!free_columns(query).empty() || gives_computed_shapes(query)) {
    return is_here ? query : with_tables_shipped(space, query, site, outer);
  }
  const Fragment fragment = place(space, query);
  if (fragment.site == site || reads_definitions(fragment.query)) return fragment.query;
  return space.read(fragment);
}

ExprPtr ship_inputs(Workspace& space, const ExprPtr& expr, Site site, const PlacedRelation* outer) {
  return rewrite(expr, [&](const ExprPtr& node) {
    return node->query() ? with_query(node, ship_inputs(space, node->query(), site, outer)) : node;
  });
}

RowsBySite rows_read_by(Workspace& space, const Exprs& exprs) {
  RowsBySite rows;
  const QueryRewrite add = [&](const QueryPtr& query) {
    if (free_columns(query).empty()) {
      const Fragment fragment = place(space, query);
      rows[fragment.site] += fragment.size.rows;
      return query;
    }
    for (const RelationPtr& leaf : leaves(query->from)) {
      if (!leaf->table || is_input(*leaf)) continue;
      rows[space.site_of(*leaf->table)] += estimate(space, leaf).rows;
    }
    return map_subqueries(query, add);
  };
  for (const ExprPtr& expr : exprs) {
    visit(expr, [&](const ExprPtr& node) {
      if (node->query()) add(node->query());
      return node->has_subquery;
    });
  }
  return rows;
}

bool reads_another_service(Workspace& space, const Exprs& exprs, Site site) {
  return std::ranges::any_of(rows_read_by(space, exprs), [&](const auto& rows_at) {
    return is_service(rows_at.first) && rows_at.first != site;
  });
}

bool fetches_from_a_service(const Workspace& space, const Exprs& exprs) {
  Query holder;
  for (const ExprPtr& expr : exprs) holder.items.push_back({expr});
  return std::ranges::any_of(all_leaves(make(std::move(holder))), [&](const RelationPtr& leaf) {
    const Fragment* input = is_input(*leaf) ? &space.inputs.at(leaf->table) : nullptr;
    return input != nullptr && is_service(input->site) && !input->batching && input->size.rows > 1;
  });
}

std::vector<Site> sites_to_try(Workspace& space, const PlacedRelation& placed, const Exprs& exprs) {
  if (!can_move(space, placed)) return {space.coordinator};
  RowsBySite rows = rows_read_by(space, exprs);
  std::vector<Site> sites{placed.site, space.coordinator};
  for (const Archive& archive : space.federation.archives) {
    if (rows.contains(&archive) && &archive != placed.site) sites.push_back(&archive);
  }
  const Strategy strategy = space.options.strategy;
  if (strategy == Strategy::Chain) {
    std::stable_partition(sites.begin(), sites.end(),
                          [&](Site site) { return rows.contains(site); });
  } else if (strategy == Strategy::Auto) {
    // Each site is credited with the rows that would not be shipped if the join ran there.
    rows[placed.site] += placed.size.rows;
    rows[space.coordinator] += placed.size.rows;
    std::ranges::stable_sort(sites, std::greater(), [&](Site site) { return rows[site]; });
  } else if (rows.size() > rows.count(placed.site)) {
    std::swap(sites[0], sites[1]);
  }
  // The user's own service may have a function that is called on the user's files alone.
  if (const Site own = space.federation.find(""); own && is_service(own)) sites.push_back(own);
  return sites;
}

}  // namespace adql::planning
