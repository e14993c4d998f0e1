#include "compiler/sky/joins.h"

#include <algorithm>
#include <map>
#include <utility>

#include "compiler/sky/kernels.h"
#include "compiler/sky/pairing.h"

namespace adql::sky {
namespace {

ColumnSet columns_from(const RelationPtr& relation) {
  return Part{.relation = relation}.columns();
}

void append(Exprs& conditions, const Exprs& more) {
  conditions.insert(conditions.end(), more.begin(), more.end());
}

/// Plans the subqueries in a block's expressions, while they can see some of its parts.
class SubqueryPlanner {
 public:
  SubqueryPlanner(Block& block, std::vector<Part*> parts)
      : block_(block), hidden_(std::exchange(block.in_scope, std::move(parts))) {}
  SubqueryPlanner(const SubqueryPlanner&) = delete;
  SubqueryPlanner& operator=(const SubqueryPlanner&) = delete;
  ~SubqueryPlanner() { block_.in_scope = std::move(hidden_); }

  ExprPtr plan(const ExprPtr& expr, bool is_filter = false) {
    if (!expr || !expr->has_subquery) return expr;
    const ExprPtr test = expr->op == Op::Not ? expr->args[0] : expr;
    return rewrite(expr, [&](const ExprPtr& node) {
      if (!measures_distances(node->query())) return node;
      QueryPtr& planned = done_[node->query()];
      if (!planned) planned = plan_subquery(*node, is_filter && node == test);
      return with_query(node, planned);
    });
  }

 private:
  QueryPtr plan_subquery(const Expr& node, bool is_filter) const {
    Query query = *node.query();
    if (node.op != Op::Exists || query.set_op != SetOp::None || is_grouped(query) ||
        query.offset > 0 || query.limit == 0) {
      return plan_query(block_, node.query());
    }
    query = {
        .items = {{integer(1)}}, .from = query.from, .where = query.where, .range = query.range};
    bool inner_joins_only = true;
    rewrite(query.from, [&](const RelationPtr& subtree) {
      inner_joins_only = inner_joins_only && (!subtree->left || is_plain_inner_join(subtree));
      return subtree;
    });
    const QueryPtr plain = make(std::move(query));
    return plan_query(block_, plain,
                      is_filter && inner_joins_only && !plain->is_random &&
                          is_within(free_columns(plain), block_.provided));
  }

  Block& block_;
  std::vector<Part*> hidden_;
  std::map<QueryPtr, QueryPtr> done_;  ///< A subquery that is grouped on must stay one node.
};

Part plan_leaf(Block& block, const RelationPtr& leaf, Exprs filters) {
  Part part = make_part(block, leaf, std::move(filters));
  if (leaf->query) part.relation = with_query(leaf, plan_query(block, leaf->query));
  return part;
}

/// A bound on a place of the optional side drops the rows that have no partner there.
bool needs_partner(const RelationPtr& optional, const Exprs& filters) {
  const ColumnSet columns = columns_from(optional);
  return std::ranges::any_of(bounds_in(filters), [&](const DistanceBound& bound) {
    const std::optional<DistanceBound> turned = oriented(bound, columns);
    return turned && !strict_columns(turned->second.lat).empty();
  });
}

RelationPtr with_kind(const RelationPtr& relation, JoinKind kind, bool swap_sides) {
  Relation copy = *relation;
  copy.join = kind;
  if (swap_sides) std::swap(copy.left, copy.right);
  return make(std::move(copy));
}

Part joined_part(const RelationPtr& original, const Part& left, const Part& right, const Exprs& on,
                 Exprs filters) {
  Relation joined = *original;
  joined.left = left.relation;
  joined.right = right.relation;
  joined.on = all_of(on);
  return {left.block, make(std::move(joined)), std::move(filters), std::max(left.rows, right.rows),
          left.is_tied};
}

void plan_subqueries_in(Exprs& on, Part& left, Part& right) {
  SubqueryPlanner planner(*left.block, {&left, &right});
  for (ExprPtr& condition : on) condition = planner.plan(condition);
}

/// A side of a full join can hand its filters to neither ON nor WHERE.
Part plan_whole_side(Block& block, const RelationPtr& side) {
  Part part = plan_from(block, side, {});
  if (part.filters.empty()) return part;
  plan_subqueries_in(part.filters, part, part);
  if (part.relation->left && part.relation->join == JoinKind::Inner) {
    Relation joined = *part.relation;
    joined.on = all_of({joined.on, all_of(part.filters)});
    part.relation = make(std::move(joined));
  } else if (can_enclose(part)) {
    part.relation =
        enclose(block.program, part.relation, part.used_columns(), {}, all_of(part.filters));
  } else {
    part.relation = side;
  }
  part.filters.clear();
  return part;
}

/// One that is positional has been split in two by now, if its columns are known.
Part plan_full_join(Block& block, const RelationPtr& from, Exprs filters) {
  Part left = plan_whole_side(block, from->left);
  Part right = plan_whole_side(block, from->right);
  Exprs on = conjuncts(from->on);
  if (!block.context.only_checking || bounds_in(on).empty()) check_paired(left, right, on);
  plan_subqueries_in(on, left, right);
  return joined_part(from, left, right, on, std::move(filters));
}

/// A left join, or an inner join that must stay where it is.
Part plan_join_in_place(Block& block, const RelationPtr& from, Exprs filters) {
  const bool by_names = from->natural || !from->using_names.empty();
  Exprs on = conjuncts(from->on);
  Part left =
      plan_from(block, from->left, take_conditions_on(block, columns_from(from->left), filters));
  Part right;
  {
    const SubqueryPlanner lateral_scope(block, {&left});
    right = by_names ? plan_whole_side(block, from->right)
                     : plan_from(block, from->right,
                                 take_conditions_on(block, columns_from(from->right), on));
  }
  ExprPtr prefilter;
  if (!by_names && !from->right->lateral) {
    ColumnSet columns = left.columns();
    columns.merge(right.columns());
    if (from->join == JoinKind::Inner) append(on, take_conditions_on(block, columns, filters));
    if (from->join == JoinKind::Left) {
      if (std::optional<Part> rows = left_join_by_kernel(left, right, on)) {
        append(rows->filters, filters);
        return *std::move(rows);
      }
    }
    prefilter = pair_outer(left, right, on);
  }
  on.insert(on.begin(), prefilter);
  append(on, std::exchange(right.filters, {}));
  plan_subqueries_in(on, left, right);
  append(filters, left.filters);
  return joined_part(from, left, right, on, std::move(filters));
}

Part plan_subtree(Block& block, const RelationPtr& from, Exprs filters) {
  if (from->kind != Relation::Kind::Join) return plan_leaf(block, from, std::move(filters));
  if (!measures_distances(make(Query{.from = from, .where = all_of(filters)})) &&
      block.sky_calls.empty()) {
    return make_part(block, from, std::move(filters));
  }
  if (is_plain_inner_join(from)) return plan_inner_joins(block, from, std::move(filters));
  if (from->join == JoinKind::Full) return plan_full_join(block, from, std::move(filters));
  if (from->join == JoinKind::Right)
    return plan_subtree(block, with_kind(from, JoinKind::Left, true), std::move(filters));
  if (from->join == JoinKind::Left && needs_partner(from->right, filters)) {
    return plan_subtree(block, with_kind(from, JoinKind::Inner, false), std::move(filters));
  }
  return plan_join_in_place(block, from, std::move(filters));
}

/// With no schema, a column that names no table belongs to a join as a whole.
void look_for_unplaced_columns(Block& block, const RelationPtr& from) {
  ColumnSet unplaced;
  rewrite(from, [&](const RelationPtr& subtree) {
    if (subtree->left) unplaced.insert(subtree->columns.begin(), subtree->columns.end());
    block.finds_by_name = block.finds_by_name || subtree->natural || !subtree->using_names.empty();
    return subtree;
  });
  const bool by_names = block.finds_by_name;
  block.finds_by_name = by_names || !unplaced.empty();
  for (const ExprPtr& call : block.sky_calls) {
    const Place first{call->args[0], call->args[1]};
    const Place second{call->args[2], call->args[3]};
    if (by_names || first.columns().empty() || second.columns().empty()) continue;
    if (!overlap(first.columns(), unplaced) && !overlap(second.columns(), unplaced)) continue;
    block.context.diagnostics.warning(
        "all-pairs"_code, call->range,
        "it is not known which tables these positions are from, so the search cannot be narrowed",
        "write each column with its table, as in a.ra, or give --schema");
  }
  const bool selects_all =
      std::ranges::any_of(unplaced, [&](ColumnId id) { return block.program.info(id).wildcard; });
  if (selects_all && !block.context.only_checking &&
      !bounds_in(expressions_of(Query{.from = from})).empty()) {
    throw Error("needs-schema"_code, from->range,
                "* cannot stand for both a positional join and a join by column names",
                "give --schema, or list the columns");
  }
}

Block open_block(const Block& outer, const Query& query, bool as_join) {
  Block block{outer.program,      outer.target, outer.context, &outer, columns_from(query.from),
              used_columns(query)};
  for (const ExprPtr& expr : expressions_of(query)) {
    visit(expr, [&](const ExprPtr& node) {
      if (is_sky_call(node)) block.sky_calls.push_back(node);
      return true;
    });
  }
  // What the user wrote has a place to show in a warning; a hint may have none.
  std::stable_partition(block.sky_calls.begin(), block.sky_calls.end(),
                        [](const ExprPtr& call) { return call->range.line > 0; });
  block.is_limited = query.limit && query.order_by.empty() && !is_grouped(query);
  block.is_one_join = leaves(query.from).size() == 2 && is_within(block.used, block.provided) &&
                      std::ranges::none_of(expressions_of(query), &Expr::has_subquery);
  block.runs_per_row = block.target.hash_joins && !as_join;
  look_for_unplaced_columns(block, query.from);
  return block;
}

}  // namespace

Exprs take_conditions_on(const Block& block, const ColumnSet& columns, Exprs& conditions) {
  Exprs taken;
  std::erase_if(conditions, [&](const ExprPtr& condition) {
    const ColumnSet used = free_columns(condition);
    const auto is_elsewhere = [&](ColumnId id) {
      return block.provided.contains(id) && !columns.contains(id);
    };
    if (condition->is_random || !overlap(used, columns) || std::ranges::any_of(used, is_elsewhere))
      return false;
    taken.push_back(condition);
    return true;
  });
  return taken;
}

Part plan_from(Block& block, const RelationPtr& from, Exprs filters) {
  Part part = plan_subtree(block, from, std::move(filters));
  tie_to_outer_row(part);
  return part;
}

QueryPtr plan_query(const Block& outer, const QueryPtr& query, bool as_join) {
  if (!measures_distances(query)) return query;
  if (!query->from)
    return map_subqueries(query, [&](const QueryPtr& inner) { return plan_query(outer, inner); });
  Block block = open_block(outer, *query, as_join);
  Part whole = plan_from(block, query->from, conjuncts(query->where));
  check_tied(whole);

  Query planned = *query;
  planned.from = nullptr;
  planned.where = nullptr;
  SubqueryPlanner subqueries(block, {&whole});
  // Planning a subquery may move some of `whole`, with its plain filters, into a definition.
  Exprs tests;
  for (const ExprPtr& filter : std::exchange(whole.filters, {})) {
    (filter->has_subquery ? tests : whole.filters).push_back(filter);
  }
  for (ExprPtr& test : tests) test = subqueries.plan(test, true);
  planned = *map_expressions(make(std::move(planned)),
                             [&](const ExprPtr& expr) { return subqueries.plan(expr); });
  planned.from = whole.relation;
  planned.where = all_of({all_of(whole.filters), all_of(tests)});
  return make(std::move(planned));
}

}  // namespace adql::sky
