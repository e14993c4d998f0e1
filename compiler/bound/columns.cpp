// The part of walk.h that is about columns and their scopes.

#include <algorithm>
#include <utility>

#include "compiler/bound/build.h"
#include "compiler/bound/walk.h"

namespace adql::bound {
namespace {

class FreeColumnFinder {
 public:
  void add(const ExprPtr& expr, ColumnSet& found) {
    if (expr && expr->op == Op::Column) return void(found.insert(expr->column()));
    visit(expr, [&](const ExprPtr& node) {
      if (node->op == Op::Column) found.insert(node->column());
      if (node->query()) add(node->query(), found);
      return node->has_column || node->has_subquery;
    });
  }

  void add(const QueryPtr& query, ColumnSet& found) {
    auto known = done_.find(query.get());
    if (known == done_.end()) known = done_.emplace(query.get(), free_in(*query)).first;
    found.insert(known->second.begin(), known->second.end());
  }

  ColumnSet used_in(const Query& query) {
    ColumnSet found;
    for_each_expression(query, [&](const ExprPtr& expr) { add(expr, found); });
    for_each_relation(query.from, [&](const RelationPtr& relation) {
      if (relation->lateral) add(relation->query, found);
    });
    return found;
  }

  ColumnSet free_in(const Query& query) {
    ColumnSet found = used_in(query);
    for (const ColumnId id : provided_columns(query.from)) found.erase(id);
    for (const QueryPtr& operand : query.operands) add(operand, found);
    for (const RelationPtr& leaf : leaves(query.from)) {
      if (leaf->query && !leaf->lateral) add(leaf->query, found);
    }
    return found;
  }

 private:
  pool::unordered_map<const Query*, ColumnSet> done_;
};

QueryPtr substitute_in_subquery(const QueryPtr& query, const Substitution& values) {
  // Only its free columns: a column that it provides itself hides an outer one with the same id.
  Substitution visible;
  for (const ColumnId id : free_columns(query)) {
    if (const auto value = values.find(id); value != values.end()) visible.insert(*value);
  }
  return substitute(query, visible);
}

ExprPtr substitute_node(const ExprPtr& node, const Substitution& values) {
  if (node->query()) return with_query(node, substitute_in_subquery(node->query(), values));
  const auto value = values.find(node->column());
  return value == values.end() ? node : value->second;
}

RelationPtr substitute_in_leaves(const RelationPtr& from, const Substitution& values) {
  return rewrite(from, [&](const RelationPtr& leaf) {
    return leaf->query ? with_query(leaf, substitute_in_subquery(leaf->query, values)) : leaf;
  });
}

}  // namespace

ColumnIds provided_columns(const RelationPtr& relation) {
  ColumnIds found;
  for_each_relation(relation, [&](const RelationPtr& part) {
    found.insert(found.end(), part->columns.begin(), part->columns.end());
  });
  return found;
}

ColumnSet columns_in(const RelationPtr& relation) {
  ColumnSet found;
  for_each_relation(relation, [&](const RelationPtr& part) {
    found.insert(part->columns.begin(), part->columns.end());
  });
  return found;
}

bool is_within(const ColumnSet& part, const ColumnSet& whole) {
  return std::ranges::all_of(part, [&](ColumnId column) { return whole.contains(column); });
}

ColumnSet free_columns(const ExprPtr& expr) {
  ColumnSet found;
  FreeColumnFinder().add(expr, found);
  return found;
}

ColumnSet free_columns(const QueryPtr& query) {
  return query ? FreeColumnFinder().free_in(*query) : ColumnSet{};
}

ColumnSet free_columns(const RelationPtr& relation) {
  return FreeColumnFinder().free_in(Query{.from = relation});
}

ColumnSet used_columns(const Query& query) {
  return FreeColumnFinder().used_in(query);
}

ExprPtr substitute(const ExprPtr& expr, const Substitution& values) {
  if (values.empty()) return expr;
  return rewrite(expr, [&](const ExprPtr& node) { return substitute_node(node, values); });
}

QueryPtr substitute(const QueryPtr& query, const Substitution& values) {
  if (!query || values.empty()) return query;
  Query copy = *query;
  for (QueryPtr& operand : copy.operands) operand = substitute_in_subquery(operand, values);
  copy.from = substitute_in_leaves(copy.from, values);
  return rewrite_block(make(std::move(copy)),
                       [&](const ExprPtr& node) { return substitute_node(node, values); });
}

RelationPtr fresh_copy(Program& program, const RelationPtr& relation, Substitution& renamed) {
  Substitution own;
  const RelationPtr renumbered = rewrite(relation, [&](const RelationPtr& part) {
    Relation copy = *part;
    for (ColumnId& id : copy.columns) {
      const ColumnId fresh = program.add_column(program.info(id));
      renamed[id] = own[id] = column(program, fresh);
      id = fresh;
    }
    return make(std::move(copy));
  });
  return map_expressions(substitute_in_leaves(renumbered, own),
                         [&](const ExprPtr& expr) { return substitute(expr, own); });
}

}  // namespace adql::bound
