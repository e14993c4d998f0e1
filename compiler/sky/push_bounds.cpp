#include "compiler/sky/push_bounds.h"

#include <algorithm>
#include <map>
#include <utility>

namespace adql::sky {
namespace {

/// The block's WHERE, and a hint for each of the bounds that is between its own tables.
ExprPtr with_hints(const Query& query, const std::vector<DistanceBound>& bounds) {
  const ColumnSet provided = columns_in(query.from);
  ExprPtr where = query.where;
  for (const DistanceBound& bound : bounds) {
    if (!bound.first.columns().empty() && !bound.second.columns().empty() &&
        is_within(bound.columns(), provided)) {
      where = all_of({where, bound.as_hint()});
    }
  }
  return where;
}

/// It is a separation, perhaps in other units.
bool is_scaled_separation(const ExprPtr& given) {
  const ExprPtr expr = without_casts(given);
  const auto scales = [&](std::size_t factor) {
    return constant_number(expr->args[factor]).value_or(0) > 0 &&
           is_scaled_separation(expr->args[1 - factor]);
  };
  return expr->op == Op::Multiply ? scales(0) || scales(1) : is_call(expr, "separation");
}

/// If the block's only aggregate is the MIN of a separation, gives that.
ExprPtr only_nearest(const Query& query) {
  Exprs found;
  for (const ExprPtr& expr : expressions_of(query)) {
    visit(expr, [&](const ExprPtr& node) {
      if (node->op == Op::Aggregate) found.push_back(node);
      return node->has_aggregate;
    });
  }
  const auto is_first = [&](const ExprPtr& aggregate) { return equal(aggregate, found[0]); };
  return !found.empty() && found[0]->function() == "min" &&
                 is_scaled_separation(found[0]->args[0]) && std::ranges::all_of(found, is_first)
             ? found[0]
             : nullptr;
}

/// A bound on the keys holds for every row of a group. One on MIN(d) holds for the nearest row,
/// which is enough if no other aggregate reads the rest.
QueryPtr push_into_groups(const QueryPtr& query, Exprs conditions) {
  if (!measures_distances(query)) return query;
  std::ranges::copy(conjuncts(query->having), std::back_inserter(conditions));
  std::vector<DistanceBound> bounds = bounds_in(conditions);
  if (const ExprPtr nearest = only_nearest(*query)) {
    for (ExprPtr& condition : conditions) {
      condition = replace(condition, [&](const ExprPtr& node) {
        return node->op == Op::Aggregate ? nearest->args[0] : nullptr;
      });
    }
    std::ranges::copy_if(
        bounds_in(conditions), std::back_inserter(bounds),
        [](const DistanceBound& bound) { return Scalar(bound.radius).is_constant(); });
  }
  Query hinted = *query;
  hinted.where = with_hints(*query, bounds);
  return hinted.where == query->where ? query : make(std::move(hinted));
}

/// The references to one definition.
struct Readers {
  std::size_t count = 0;
  ColumnIds columns;                  ///< Those of the first, in which all the wants are written.
  std::map<ColumnId, ExprPtr> wants;  ///< By a reference's first column.
};

class BoundPusher {
 public:
  explicit BoundPusher(Program& program) : program_(program) {
    const auto count = [&](const QueryPtr& root) {
      visit_queries(root, [&](const Query& block) {
        for (const RelationPtr& leaf : leaves(block.from)) ++readers_[leaf->definition].count;
      });
    };
    count(program.result);
    for (const Definition& definition : program.definitions) count(definition.query);
  }

  QueryPtr push_own(const QueryPtr& query) {
    const QueryPtr hinted = query->having ? push_into_groups(query, {}) : query;
    return with_from(hinted, push(hinted->from, conjuncts(hinted->where), true));
  }

 private:
  static QueryPtr with_from(const QueryPtr& query, const RelationPtr& from) {
    if (from == query->from) return query;
    Query copy = *query;
    copy.from = from;
    return make(std::move(copy));
  }

  /// What it gives for one row or group depends on the others.
  static bool compares_rows(const Query& query) {
    bool ranks = false;
    for (const Item& item : query.items) {
      visit(item.expr, [&](const ExprPtr& node) {
        ranks = ranks || node->op == Op::Sql;
        return !ranks;
      });
    }
    return ranks || ranks_rows(query);
  }

  RelationPtr push(const RelationPtr& relation, const Exprs& conditions, bool with_own) {
    if (!relation || relation->table) return relation;
    if (relation->kind != Relation::Kind::Join) return push_into_leaf(relation, conditions);
    const Exprs on = with_own ? conjuncts(relation->on) : Exprs{};
    const auto applying_to = [&](JoinKind keeps_it, JoinKind keeps_other) {
      Exprs found;
      if (relation->join == JoinKind::Inner || relation->join == keeps_it) found = conditions;
      if (relation->join == JoinKind::Inner || relation->join == keeps_other)
        found.insert(found.end(), on.begin(), on.end());
      return found;
    };
    Relation copy = *relation;
    copy.left = push(relation->left, applying_to(JoinKind::Left, JoinKind::Right), with_own);
    copy.right = push(relation->right, applying_to(JoinKind::Right, JoinKind::Left), with_own);
    return copy.left == relation->left && copy.right == relation->right ? relation
                                                                        : make(std::move(copy));
  }

  RelationPtr push_into_leaf(const RelationPtr& leaf, Exprs conditions) {
    const ColumnSet columns(leaf->columns.begin(), leaf->columns.end());
    std::erase_if(conditions, [&](const ExprPtr& condition) {
      return condition->has_subquery || !is_within(free_columns(condition), columns);
    });
    if (conditions.empty()) return leaf;
    if (leaf->query)
      return with_query(leaf, push_into_query(leaf->query, leaf->columns, conditions));
    push_into_definition(*leaf, conditions);
    return leaf;
  }

  /// A WITH query can leave out only the rows that none of its readers wants.
  void push_into_definition(const Relation& reader, const Exprs& conditions) {
    Readers& readers = readers_[reader.definition];
    if (readers.columns.empty()) readers.columns = reader.columns;
    if (reader.columns.empty() || reader.columns.size() != readers.columns.size()) return;
    Substitution renamed;
    for (std::size_t i = 0; i < reader.columns.size(); ++i)
      renamed[reader.columns[i]] = column(program_, readers.columns[i]);
    readers.wants[reader.columns[0]] = substitute(all_of(conditions), renamed);
    if (readers.wants.size() < readers.count) return;
    Exprs wants;
    for (const auto& entry : std::exchange(readers.wants, {})) wants.push_back(entry.second);
    // Along a chain of queries that each read the last twice, the wants double.
    constexpr std::uint64_t largest_want = 1000;
    if (std::ranges::any_of(wants, [](const ExprPtr& want) { return want->size > largest_want; }))
      return;
    const QueryPtr narrowed = push_into_query(program_.definition(reader.definition).query,
                                              readers.columns, conjuncts(any_of(wants)));
    std::ranges::find(program_.definitions, reader.definition, &Definition::id)->query = narrowed;
  }

  QueryPtr push_into_query(const QueryPtr& query, const ColumnIds& columns,
                           const Exprs& conditions) {
    if (compares_rows(*query)) return query;
    Query copy = *query;
    if (query->set_op != SetOp::None) {
      if (has_wildcard(program_, *query)) return query;
      for (QueryPtr& operand : copy.operands)
        operand = push_into_query(operand, columns, conditions);
      return copy.operands == query->operands ? query : make(std::move(copy));
    }
    Substitution items;
    for (std::size_t i = 0; i < query->items.size(); ++i) items[columns[i]] = query->items[i].expr;
    Exprs inside;
    for (const ExprPtr& condition : conditions) inside.push_back(substitute(condition, items));
    if (is_grouped(*query)) return push_into_groups(query, inside);
    copy.where = with_hints(*query, bounds_in(inside));
    copy.from = push(query->from, inside, false);
    return copy.where == query->where && copy.from == query->from ? query : make(std::move(copy));
  }

  Program& program_;
  std::map<DefinitionId, Readers> readers_;
};

}  // namespace

void push_bounds_inward(Program& program) {
  BoundPusher pusher(program);
  rewrite_queries(program, [&](const QueryPtr& query) { return pusher.push_own(query); });
}

}  // namespace adql::sky
