#include "plan/placement/rewrites.h"

#include <limits>

#include "compiler/bound/build.h"
#include "compiler/optimise/rules.h"
#include "plan/placement/cardinality.h"
#include "plan/placement/conditions.h"

namespace adql::planning {

using namespace bound;

namespace {

constexpr std::uint64_t largest_to_copy = 2000;
/// About 30 nested subqueries. A saved plan is parsed again, under the same limits as any query.
constexpr std::uint32_t deepest_to_inline = 160;

bool can_be_inlined(const Workspace& space, const Definition& definition, int uses) {
  // Even one use may be in a subquery that is evaluated for each row.
  if (definition.query->is_random || definition.query->depth > deepest_to_inline) return false;
  return uses <= 1 ||
         (definition.query->size <= largest_to_copy && is_repeatable(space, definition.query));
}

/// True for a UNION ALL whose operands lie at several sites.
bool is_scattered(const Workspace& space, const QueryPtr& query) {
  return query && query->set_op == SetOp::Union && !query->distinct &&
         space.sites_of(query).size() > 1;
}

/// A UNION ALL of several sites that the block joins to a much smaller table; null if there is
/// none.
RelationPtr union_worth_visiting(const Workspace& space, const Query& block) {
  Exprs conditions = conjuncts(block.where);
  const Relations parts = inner_join_parts(block.from, conditions);
  for (const RelationPtr& whole : parts) {
    if (!is_scattered(space, whole->query)) continue;
    const double share =
        estimate(space, whole).rows / static_cast<double>(whole->query->operands.size());
    const auto is_small_partner = [&](const RelationPtr& other) {
      const bool is_small =
          space.options.strategy == Strategy::Chain || estimate(space, other).rows * 10 < share;
      return other != whole && is_small && std::ranges::any_of(conditions, [&](const ExprPtr& on) {
               return links(on, columns_in(whole), columns_in(other));
             });
    };
    if (std::ranges::any_of(parts, is_small_partner)) return whole;
  }
  return nullptr;
}

/// The UNION ALL that is a block's only table, if its operands can take over the block's work.
QueryPtr scattered_union(const Workspace& space, const QueryPtr& block) {
  const QueryPtr inner = block->from ? block->from->query : nullptr;
  const bool can_be_split = is_scattered(space, inner) && !block->is_random &&
                            std::ranges::none_of(expressions_of(*block), &Expr::has_subquery) &&
                            free_columns(block).empty();
  return can_be_split ? inner : nullptr;
}

/// The union, with `share` of the block computed over each operand.
QueryPtr map_operands(const Query& block, const QueryPtr& whole, Query share) {
  Query result = *whole;
  for (QueryPtr& operand : result.operands) {
    share.from = with_query(block.from, operand);
    share.where = block.where;
    operand = make(share);
  }
  return make(std::move(result));
}

QueryPtr split_top(const Program& program, const Query& block, const QueryPtr& whole,
                   std::int64_t rows) {
  Query share = select_columns(program, nullptr, block.from->columns);
  share.order_by = block.order_by;
  share.limit = rows;
  Query outer = block;
  outer.from = with_query(block.from, map_operands(block, whole, share));
  outer.where = nullptr;
  return make(std::move(outer));
}

/// Two-phase aggregation: each operand of a UNION ALL aggregates its own rows, and the block around
/// combines those partial results. AVG, say, becomes SUM(sums) / SUM(counts).
class AggregateSplitter {
 public:
  explicit AggregateSplitter(Program& program) : program_(program) {}

  /// A null pointer if some aggregate cannot be put together from parts.
  QueryPtr split(const Query& block, const QueryPtr& whole) {
    Query outer = block;
    outer.where = nullptr;
    for (const ExprPtr& key : block.group_by) {
      if (is_geometry(key->type) || is_call(key, "friends")) return nullptr;
      keys_.emplace_back(key, share(key));
    }
    const QueryPtr merged = map_expressions(make(std::move(outer)), [&](const ExprPtr& expr) {
      return replace(expr, [&](const ExprPtr& node) { return merge(node); });
    });
    if (!possible_) return nullptr;
    Query result = *merged;
    share_.group_by = block.group_by;
    result.from = make(Relation{.kind = Relation::Kind::Subquery,
                                .alias = "parts",
                                .columns = columns_,
                                .query = map_operands(block, whole, share_)});
    return make(std::move(result));
  }

 private:
  /// The column in which each operand gives this.
  ExprPtr share(const ExprPtr& expr) {
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (equal(share_.items[i].expr, expr)) return column(program_, columns_[i]);
    }
    ColumnInfo info{{.name = expr->op == Op::Aggregate
                                 ? std::string(expr->function().name()) + "_part"
                                 : "grouped_on"}};
    if (expr->op == Op::Column) info = program_.info(expr->column());
    info.column.type = expr->type;
    info.column.nullable = true;
    share_.items.push_back({expr, info.column.name});
    columns_.push_back(program_.add_column(std::move(info)));
    return column(program_, columns_.back());
  }

  ExprPtr merge(const ExprPtr& node) {
    for (const auto& [key, shared] : keys_) {
      if (equal(key, node) && (node->op != Op::Literal || key == node)) return shared;
    }
    if (node->op != Op::Aggregate) return nullptr;
    const auto total = [&](const ExprPtr& part) {
      return aggregate("sum", part->type, {share(part)});
    };
    if (node->function() == "min" || node->function() == "max") {
      return aggregate(node->function(), node->type, {share(node)});
    }
    if (!node->distinct() && (node->function() == "count" || node->function() == "sum"))
      return total(node);
    if (!node->distinct() && node->function() == "avg") {
      const ExprPtr count = total(aggregate("count", Type::BigInt, node->args));
      return operation(
          Op::Divide, Type::Double,
          {total(aggregate("sum", Type::Double, node->args)), cast(count, Type::Double)});
    }
    possible_ = false;
    return node;
  }

  Program& program_;
  Query share_;
  ColumnIds columns_;
  std::vector<std::pair<ExprPtr, ExprPtr>> keys_;
  bool possible_ = true;
};

bool is_list_of_a_service(const Workspace& space, const ExprPtr& test) {
  if (test->op != Op::InQuery || test->is_random || test->args[0]->has_subquery) return false;
  const Query& list = *test->query();
  const std::set<Site> sites = space.sites_of(test->query());
  return sites.size() == 1 && is_service(*sites.begin()) && list.set_op == SetOp::None &&
         !ranks_rows(list) && !is_grouped(list);
}

/// True for the same rows as the IN, or as its negation.
ExprPtr as_exists(Program& program, const ExprPtr& in, bool is_negated) {
  const ExprPtr& value = in->args[0];
  const auto any_member = [&](const ExprRewrite& test) {
    Substitution renamed;
    Query rows{.items = {{integer(1), "one"}},
               .from = fresh_copy(program, in->query()->from, renamed)};
    rows.where = all_of({substitute(in->query()->where, renamed),
                         test(substitute(in->query()->items[0].expr, renamed))});
    if (free_columns(make(rows)).empty()) rows.limit = 1;
    return exists(make(std::move(rows)));
  };
  ExprPtr found =
      any_member([&](const ExprPtr& member) { return compare(Op::Equal, member, value); });
  if (!is_negated) return found;
  // A NULL on either side fails NOT IN, unless the list is empty.
  const ExprPtr has_null = any_member([](const ExprPtr& member) { return is_null(member); });
  const ExprPtr has_any = any_member([](const ExprPtr&) { return nullptr; });
  return all_of(
      {negation(found), negation(has_null), any_of({negation(is_null(value)), negation(has_any)})});
}

}  // namespace

void inline_definitions(Workspace& space) {
  Program& program = space.program;
  pool::map<DefinitionId, int> uses = count_references(program);
  std::map<DefinitionId, QueryPtr> inlined;
  const LeafRewrite put_in = [&](const Query& /*block*/, const RelationPtr& leaf) {
    const auto found = inlined.find(leaf->definition);
    if (found == inlined.end()) return leaf;
    return make(Relation{.kind = Relation::Kind::Subquery,
                         .alias = leaf->alias,
                         .columns = leaf->columns,
                         .range = leaf->range,
                         .query = found->second});
  };
  for (Definition& definition : program.definitions) {
    definition.query = rewrite_leaves(definition.query, put_in);
    if (can_be_inlined(space, definition, uses[definition.id])) {
      inlined[definition.id] = definition.query;
    }
  }
  program.result = rewrite_leaves(program.result, put_in);
  std::erase_if(program.definitions, [&](const Definition& d) { return inlined.contains(d.id); });
}

void join_each_operand(Workspace& space) {
  rewrite_queries(space.program, [&](const QueryPtr& block) {
    const RelationPtr whole = block->from ? union_worth_visiting(space, *block) : nullptr;
    if (!whole || block->size > largest_to_copy || !free_columns(block).empty()) return block;
    Query outer = *block;
    outer.from = nullptr;
    outer.where = nullptr;
    const ColumnSet used = used_columns(outer);
    outer.from = enclose(space.program, block->from, {used.begin(), used.end()}, {}, block->where);
    if (!is_repeatable(space, outer.from->query)) return block;

    Query joined = *whole->query;
    for (QueryPtr& operand : joined.operands) {
      Query share = *outer.from->query;
      share.from = rewrite(share.from, [&](const RelationPtr& part) {
        return part == whole ? with_query(whole, operand) : part;
      });
      operand = make(std::move(share));
    }
    outer.from = with_query(outer.from, make(std::move(joined)));
    space.context.explain("join-each-part", "each part of " + whole->alias + " is joined alone");
    return make(std::move(outer));
  });
}

void split_over_unions(Workspace& space) {
  rewrite_queries(space.program, [&](const QueryPtr& block) {
    const QueryPtr whole = scattered_union(space, block);
    if (!whole) return block;
    if (is_grouped(*block)) {
      const QueryPtr split = AggregateSplitter(space.program).split(*block, whole);
      if (split) space.context.explain("partial-aggregates", "each archive sums up its own rows");
      return split ? split : block;
    }
    const std::int64_t most = std::numeric_limits<std::int64_t>::max() - block->offset;
    const std::int64_t limit = block->limit.value_or(most);
    if (limit >= most || block->distinct || has_windows(*block)) return block;
    space.context.explain("push-top", "each archive gives only its own first rows");
    return split_top(space.program, *block, whole, limit + block->offset);
  });
}

void correlate_service_lists(Workspace& space) {
  rewrite_queries(space.program, [&](const QueryPtr& block) {
    Exprs tests = conjuncts(block->where);
    for (ExprPtr& test : tests) {
      const bool is_negated = test->op == Op::Not;
      const ExprPtr in = is_negated ? test->args[0] : test;
      if (!is_list_of_a_service(space, in) || space.sites_of(block).size() == 1) continue;
      test = as_exists(space.program, in, is_negated);
    }
    if (tests == conjuncts(block->where)) return block;
    Query changed = *block;
    changed.where = all_of(tests);
    return make(std::move(changed));
  });
}

void send_distinct_keys(Workspace& space) {
  rewrite_expressions(space.program, [](const ExprPtr& node) {
    if (node->op != Op::InQuery) return node;
    Query keys = *node->query();
    if (keys.set_op != SetOp::None || is_limited(keys) || !keys.order_by.empty() ||
        !free_columns(node->query()).empty()) {
      return node;
    }
    keys.distinct = true;
    return with_query(node, make(std::move(keys)));
  });
}

}  // namespace adql::planning
